import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { homeAt } from '../../src/platform/paths';
import { put } from '../../src/store/change';
import { connectInProcess } from '../../src/work/handlers';
import { briefOf } from '../../src/work/memory/brief';
import { openWork } from '../../src/work/open-work';
import { everydayMessages, longAnswer, settledInPassing, writeTurns } from '../support/long-task';
import { median, timed } from './measure';

/** The brief of a task with 500 turns of long answers, whose messages do not all fit. */
export default async function measureBrief() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  const [home, dist] = [homeAt(path.join(root, 'home')), path.join(__dirname, '../../dist')];
  const log = { info: () => undefined, warn: (line) => process.stderr.write(line + os.EOL) };
  const work = openWork({ home, dist, log, version: 'bench', kind: 'serve', now: Date.now });
  try {
    const devam = connectInProcess(work, { channel: 'cli', trusted: true });
    await devam.call('project.open', { folder: root, environment: { PATH: '/usr/bin:/bin' } });
    await devam.call('task.create', {
      id: 'task',
      directory: root,
      prompt: 'add gift notes',
      agent: 'shell',
      start: false,
    });
    const context = await work.projects.task(1);
    const run = { id: 'run', taskId: 'task', number: 1, agent: 'claude', role: 'work', directory: root };
    context.project.commit(context.task, [put('run', { ...run, createdAt: 1, toldUntil: 1 })]);
    const prompts = [...settledInPassing.map(([message]) => message), ...everydayMessages(490)];
    writeTurns(
      context,
      prompts.map((prompt, at) => ({ prompt, answer: longAnswer(at) })),
    );

    const times = Array.from({ length: 21 }, () => timed(() => briefOf(context)));
    return {
      brief: { ours: median(times), unit: 'ms', target: 50 },
      briefFirst: { ours: times[0], unit: 'ms' },
    };
  } finally {
    await work.close();
    fs.rmSync(root, { recursive: true, force: true });
  }
}
