import fs from 'node:fs';
import path from 'node:path';
import { TaskIndex } from '../../../src/routing/task-index';

export const casesFolder = path.join(__dirname, 'cases');

export const agents = [
  { id: 'claude', name: 'Claude Code' },
  { id: 'codex', name: 'Codex' },
  { id: 'shell', name: 'Shell' },
];

/** A world of `cases/worlds`. Its tasks are numbered from 1, and `numbers` maps their keys to that. */
export function loadWorld(name) {
  const world = JSON.parse(fs.readFileSync(path.join(casesFolder, 'worlds', `${name}.json`), 'utf8'));
  const cards = world.tasks.map((task, index) =>
    card(index + 1, task.title, {
      projectId: task.project,
      projectName: task.project,
      goal: task.goal,
      status: task.status,
      runs: task.runs.map(({ at, outcome, ...rest }) =>
        run({ ...rest, failed: outcome === 'failed', times: [Date.parse(at)] }),
      ),
    }),
  );
  return {
    context: contextWith(cards, { now: Date.parse(world.now), timeZone: world.timeZone }),
    numbers: Object.fromEntries(world.tasks.map((task, index) => [task.key, index + 1])),
  };
}

export function contextWith(cards, rest = {}) {
  const tasks = new TaskIndex();
  for (const each of cards) tasks.put(each);
  return { tasks, now: Date.parse('2026-03-12T10:00:00Z'), timeZone: 'UTC', agents, ...rest };
}

export function card(number, title, rest = {}) {
  return {
    number,
    title,
    projectId: 'p',
    projectName: 'p',
    formerTitles: [],
    goal: '',
    status: 'open',
    runs: [],
    ...rest,
  };
}

export function run(rest = {}) {
  return {
    number: 1,
    agent: 'codex',
    role: 'work',
    failed: false,
    times: [],
    prompts: [],
    files: [],
    ...rest,
  };
}
