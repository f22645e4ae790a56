import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { hashOf } from '../../src/changes/contents';
import { nextOverview } from '../../src/contract/overview';
import { newId } from '../../src/platform/ids';
import { homeAt } from '../../src/platform/paths';
import { put } from '../../src/store/change';
import { connectInProcess } from '../../src/work/handlers';
import { openWork } from '../../src/work/open-work';
import { recordEvents } from '../../src/work/runs/record-events';
import { everydayMessages, longAnswer, writeTurns } from '../support/long-task';
import { median } from './measure';

const turns = { limit: 20 };

/** The owner's part in opening, scrolling and continuing a task of 2,000 turns, against one of 20 (40, to scroll). */
export default async function measureLongTask() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  const [home, dist] = [homeAt(path.join(root, 'home')), path.join(__dirname, '../../dist')];
  const log = { info: () => undefined, warn: (line) => process.stderr.write(line + os.EOL) };
  const work = openWork({ home, dist, log, version: 'bench', kind: 'serve', now: Date.now });
  try {
    const devam = connectInProcess(work, { channel: 'cli', trusted: true });
    await devam.call('project.open', { folder: root, environment: { PATH: '/usr/bin:/bin' } });
    const [short, twoPages, long] = [
      await taskOf(work, devam, root, 20),
      await taskOf(work, devam, root, 40),
      await taskOf(work, devam, root, 2000),
    ];
    const shown = await devam.call('overview', {});
    const page = ({ task }, before?) =>
      devam.call('task.show', { task: task.number, turns: { ...turns, before } });
    return {
      longTaskOpen: await compare(long, short, page),
      longTaskScroll: await compare(long, twoPages, (context) => page(context, context.middle)),
      longTaskTurn: await compare(long, short, async (context) => {
        await takeTurn(work, context);
        await Promise.all([page(context), nextOverview(devam, shown, [context.task.number])]);
      }),
    };
  } finally {
    await work.close();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

async function compare(long, short, act) {
  const times = [[], []];
  for (let round = 0; round < 21; round++) {
    for (const [side, context] of [long, short].entries()) {
      const start = performance.now();
      await act(context);
      times[side].push(performance.now() - start);
    }
  }
  return { ours: median(times[0]), baseline: median(times[1]), unit: 'ms', target: 1.5 };
}

async function taskOf(work, devam, directory, count) {
  const id = newId();
  const created = await devam.call('task.create', {
    id,
    directory,
    prompt: 'gift notes',
    agent: 'shell',
    start: false,
  });
  const context = await work.projects.task(created.task);
  const { project, task } = context;
  const run = { id, taskId: task.id, number: 1, agent: 'claude', role: 'work', directory };
  project.commit(task, [
    put('run', { ...run, createdAt: 1, toldUntil: 1 }),
    put('session', { id, runId: id, state: 'live', createdAt: 1, openedAt: 1 }),
    put('launch', {
      id,
      taskId: task.id,
      runId: id,
      sessionId: id,
      recorded: 0,
      activity: 'idle',
      since: 1,
      missing: [],
    }),
  ]);
  writeTurns(
    context,
    everydayMessages(count).map((prompt, at) => ({ prompt, answer: longAnswer(at) })),
  );
  const written = project.store.find('turn', { runId: id }, { order: 'number' });
  project.commit(
    task,
    written.map((turn) => put('turn', { ...turn, usage })),
  );
  const version = (step) => {
    const bytes = Buffer.from(`export const step = ${step};\n`);
    project.contents.put(hashOf(bytes), bytes);
    return { mode: 'file', size: bytes.length, hash: hashOf(bytes) };
  };
  // The turns go round 60 files.
  const files = project.store.find('file', { runId: id });
  project.commit(
    task,
    files.map((file, at) => put('file', { ...file, before: version(at), after: version(at + 60) })),
  );
  await project.store.snapshot();
  return { ...context, launch: id, middle: written[count / 2].startedAt };
}

const usage = { input: 50_000, cached: 40_000, output: 900, costUsd: 0.1 };

/** Records a turn that changes a file, as its keeper would report it, and waits for the task's new counts. */
async function takeTurn(work, { project, launch }) {
  const turnId = newId();
  const after = { mode: 'file', size: 20, hash: await project.contents.write(Buffer.from(turnId)) };
  const files = [{ path: `${turnId}.ts`, after, binary: false, added: 1, removed: 0, marks: [] }];
  const events = [
    { type: 'turn-started', turnId },
    { type: 'typed', messageId: newId(), text: 'and the footer' },
    {
      type: 'turn-ended',
      turnId,
      outcome: { state: 'completed', answer: longAnswer(0), usage },
      changes: { files },
    },
  ];
  for (const event of events) {
    const number = project.store.get('launch', launch).recorded + 1;
    recordEvents(work, project, launch, [{ number, at: Date.now(), event }]);
  }
  await work.locks.settled();
}
