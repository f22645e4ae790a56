import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { connect } from '../../src/contract/connect';
import '../../src/contract/operations/all';
import { homeAt } from '../../src/platform/paths';

// One side of `owner.bench.ts`, in a process that is as a window is when it is activated: it has loaded the client and
// the contract, and neither sql.js nor the owner.

const dist = path.join(__dirname, '../../dist');
const load = createRequire(__filename);

async function own(root) {
  const home = homeAt(root);
  const log = { info: () => undefined, warn: console.error };
  const owner = await load(path.join(dist, 'owner.js')).claimOwnership({ home, dist, kind: 'window', log });
  // `devam serve` says that it is ready here, before any store is open.
  const readyAt = performance.now();
  return { owner, readyAt, devam: await connect(home, { channel: 'editor', trusted: true }) };
}

async function firstPage(devam) {
  const [project] = (await devam.call('overview', {})).projects;
  const tasks = await devam.call('task.list', { project: project.id, part: 'current' });
  if (tasks.length !== 50) throw new Error(`The first page has ${tasks.length} tasks.`);
}

async function words(devam) {
  const reading = await devam.call('words.read', { text: 'continue the checkout task' });
  if (!/checkout/.test(JSON.stringify(reading))) throw new Error('The words found no task.');
}

async function search(devam) {
  const hits = await devam.call('search.text', { query: 'webhook timeout' });
  if (hits.length < 20) throw new Error(`The search found only ${hits.length} tasks.`);
}

const fromReady = (act) => async (root) => {
  const { devam, readyAt } = await own(root);
  await act(devam);
  return { ms: performance.now() - readyAt };
};

const sides = {
  open: async (root) => firstPage((await own(root)).devam),
  words: fromReady(words),
  search: fromReady(search),

  async bare(file) {
    const { Database } = await load('sql.js')();
    new Database(fs.readFileSync(file)).exec('SELECT count(*) FROM sqlite_master');
  },

  /** What an owner costs its host once it has shown the tree, routed words, searched, and written a snapshot. */
  async host(root) {
    const before = process.memoryUsage.rss();
    // The system's own peak would be that of the process that started this one.
    let most = before;
    setInterval(() => (most = Math.max(most, process.memoryUsage.rss())), 10);
    const { devam, owner } = await own(root);
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    for (const act of [firstPage, words, search]) await act(devam);
    await devam.call('task.notes', { task: 1, notes: `Measured at ${Date.now()}.` });
    await (await owner.work.projects.task(1)).project.store.snapshot();
    for (const act of [firstPage, words, search]) await act(devam);
    delays.disable();
    const megabytes = (bytes) => (bytes - before) / 2 ** 20;
    const peak = megabytes(most);
    return { stall: delays.max / 1e6, megabytes: megabytes(process.memoryUsage.rss()), peak };
  },
};

const start = performance.now();
void sides[process.argv[2]](process.argv[3]).then((figures) => {
  fs.writeSync(1, JSON.stringify({ ms: performance.now() - start, ...figures }));
  process.exit();
});
