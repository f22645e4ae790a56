import { describe } from 'vitest';
import { needs } from '../../support/parts';
import { conforms, startsAfresh } from './conformance';

needs('agents', 'wide-agents', 'code-server');

describe.each(['opencode', 'qwen'])('%s', (agent) => conforms(agent));
describe.each(['claude', 'codex', 'gemini', 'opencode', 'qwen'])('%s', (agent) => startsAfresh(agent));
