import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { connect } from '../../src/contract/connect';
import { homeAt } from '../../src/platform/paths';

// One side of `owner.bench.ts`, in a process that has loaded neither sql.js nor the owner yet.

const dist = path.join(__dirname, '../../dist');
const load = createRequire(__filename);

async function firstPage(root) {
  const home = homeAt(root);
  const log = { info: () => undefined, warn: console.error };
  await load(path.join(dist, 'owner.js')).claimOwnership({ home, dist, kind: 'window', log });
  const devam = await connect(home, { channel: 'editor', trusted: true });
  const [project] = (await devam.call('overview', {})).projects;
  const tasks = await devam.call('task.list', { project: project.id, part: 'current' });
  if (tasks.length !== 50) throw new Error(`The first page has ${tasks.length} tasks.`);
  return devam;
}

const sides = {
  owner: async (root) => void (await firstPage(root)),

  async bare(file) {
    const { Database } = await load('sql.js')();
    new Database(fs.readFileSync(file)).exec('SELECT count(*) FROM sqlite_master');
  },

  /** The first words that a person types, which build the router's index. */
  async words(root) {
    const before = process.memoryUsage.rss();
    const devam = await firstPage(root);
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    await devam.call('words.read', { text: 'continue the checkout task' });
    delays.disable();
    globalThis.gc();
    return { stall: delays.max / 1e6, megabytes: (process.memoryUsage.rss() - before) / 2 ** 20 };
  },
};

const start = performance.now();
void sides[process.argv[2]](process.argv[3]).then((figures) => {
  fs.writeSync(1, JSON.stringify({ ms: performance.now() - start, ...figures }));
  process.exit();
});
