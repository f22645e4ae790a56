import path from 'node:path';
import { indexOf } from '../../../src/routing/task-index';

export { loadWorld } from '../../../scripts/training-cases';

export const casesFolder = path.join(__dirname, 'cases');

export const agents = [
  { id: 'claude', name: 'Claude Code' },
  { id: 'codex', name: 'Codex' },
  { id: 'shell', name: 'Shell' },
];

export function contextWith(cards, rest = {}) {
  return { tasks: indexOf(cards), now: Date.parse('2026-03-12T10:00:00Z'), timeZone: 'UTC', agents, ...rest };
}

export function card(number, title, rest = {}) {
  return {
    number,
    title,
    projectId: 'p',
    formerTitles: [],
    goal: '',
    status: 'open',
    runs: [],
    ...rest,
  };
}

export function run(rest = {}) {
  return {
    agent: 'codex',
    role: 'work',
    failed: false,
    times: [],
    prompts: [],
    files: [],
    ...rest,
  };
}
