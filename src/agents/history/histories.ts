import { claudeHistory } from '../claude/history';
import { codexHistory } from '../codex/history';
import type { History } from './history';

/** The agents whose past conversations can be read. */
export const histories: History[] = [claudeHistory, codexHistory];
