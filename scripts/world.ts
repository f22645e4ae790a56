import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { FileChange } from '../src/model/file-change';
import type { KeeperEvent } from '../src/model/keeper-event';
import { Role, type Run } from '../src/model/run';
import { TaskStatus } from '../src/model/task';
import { newId } from '../src/platform/ids';
import { homeAt } from '../src/platform/paths';
import { put } from '../src/store/change';
import type { TaskContext } from '../src/work/core/projects';
import type { Work } from '../src/work/core/work';
import { connectInProcess } from '../src/work/handlers';
import { openWork } from '../src/work/open-work';
import { recordEvents } from '../src/work/runs/record-events';

const Instant = z.string().transform(Date.parse).pipe(z.number());
const PastRun = z.object({
  agent: z.string(),
  role: Role.default('work'),
  outcome: z.enum(['ok', 'failed']).default('ok'),
  at: Instant,
  prompts: z.array(z.string()).default([]),
  answer: z.string().nullish(),
  files: z.array(z.string()).default([]),
});

/** Someone's projects and tasks at one moment, for trying words against. */
export const World = z.object({
  now: Instant,
  timeZone: z.string(),
  tasks: z.array(
    z.object({
      key: z.string(),
      project: z.string(),
      title: z.string(),
      goal: z.string().nullish(),
      status: TaskStatus.default('open'),
      runs: z.array(PastRun).default([]),
    }),
  ),
});
type World = z.infer<typeof World>;

/** Puts a world in a real store under `scratch`, by the operations and keeper events that would have made it. */
export async function loadWorld(
  world: World,
  scratch: string,
): Promise<{ work: Work; numbers: Map<string, number> }> {
  let now = world.now;
  const log = { info: () => undefined, warn: console.error };
  const dist = path.join(__dirname, '../dist');
  const work = openWork({
    home: homeAt(path.join(scratch, 'home')),
    dist,
    version: 'world',
    kind: 'serve',
    log,
    now: () => now,
  });
  const devam = connectInProcess(work, { channel: 'cli', trusted: true });
  const numbers = new Map<string, number>();
  const folders = new Map<string, string>();

  for (const { key, project, title, goal, status, runs } of world.tasks) {
    const directory =
      folders.get(project) ?? path.join(scratch, String(folders.size), project.replace(/[\\/]/g, '-'));
    if (!folders.has(project)) {
      folders.set(project, directory);
      fs.mkdirSync(directory, { recursive: true });
      await devam.call('project.open', { folder: directory, environment: {} });
    }
    now = runs[0]?.at ?? world.now;
    const { task } = await devam.call('task.create', {
      id: newId(),
      directory,
      prompt: goal?.trim() || title,
      agent: 'claude',
      start: false,
    });
    numbers.set(key, task);
    const held = await work.projects.task(task);
    held.project.commit(held.task, [put('task', { ...held.task, title, titledBy: 'person' })]);
    runs.forEach((run, at) => replay(work, held, run, at + 1));
    now = runs.at(-1)?.at ?? world.now;
    await devam.call('task.status', { task, status });
  }
  now = world.now;
  return { work, numbers };
}

/** Records a past run as its keeper would have reported it. No agent starts. */
function replay(
  work: Work,
  { project, task }: TaskContext,
  past: z.infer<typeof PastRun>,
  number: number,
): void {
  const { agent, role, at } = past;
  const id = newId();
  const run: Run = {
    id,
    taskId: task.id,
    number,
    agent,
    role,
    directory: task.directory,
    createdAt: at,
    toldUntil: at,
  };
  project.commit(task, [
    put('run', run),
    put('session', { id, runId: id, state: 'live', createdAt: at, openedAt: at }),
    put('launch', {
      id,
      taskId: task.id,
      runId: id,
      sessionId: id,
      recorded: 0,
      activity: 'working',
      since: at,
      missing: [],
    }),
  ]);
  const after = { mode: 'file', size: 0, skipped: 'unreadable' } as const;
  const files = past.files.map((file): FileChange => ({
    path: file,
    after,
    binary: false,
    added: 0,
    removed: 0,
    marks: [],
  }));
  const outcome = {
    state: past.outcome === 'ok' ? 'completed' : 'failed',
    answer: past.answer ?? undefined,
  } as const;
  const events: KeeperEvent[] = [
    { type: 'turn-started', turnId: id },
    ...past.prompts.map((text) => ({ type: 'typed' as const, messageId: newId(), text })),
    { type: 'turn-ended', turnId: id, outcome, changes: { files } },
    { type: 'ended', ending: { reason: 'quit' } },
  ];
  recordEvents(
    work,
    project,
    id,
    events.map((event, index) => ({ number: index + 1, at, event })),
  );
}
