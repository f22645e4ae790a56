import { describe } from 'vitest';
import { needs } from '../../support/parts';
import { conforms, startsAfresh } from './conformance';

describe('the scripted agent', () => {
  conforms('claude', { realAgents: false });
  startsAfresh('claude', { realAgents: false });
});

describe.each(['claude', 'codex', 'gemini'])('%s', (agent) => {
  needs('agents');
  conforms(agent);
});
