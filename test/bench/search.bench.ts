import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { AgentSettings } from '../../src/model/agent';
import { homeAt } from '../../src/platform/paths';
import { snapshotFile } from '../../src/store/location';
import { loadEngine } from '../../src/store/tables';
import { connectInProcess } from '../../src/work/handlers';
import { openWork } from '../../src/work/open-work';
import { median, timed } from './measure';
import { realisticStore } from './realistic-store';

/** The store has few different words, so each of these is in thousands of tasks: the index's worst case. */
const queries = [
  'coupon',
  'webhook timeout',
  'refund endpoint production',
  'onboard',
  'src/billing/parser.ts',
];

const columns = {
  task: ['title', 'formerTitles', 'goal', 'notes'],
  message: ['text'],
  turn: ['answer'],
  finding: ['text'],
  file: ['path'],
};

export default async function measureSearch() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-'));
  const [home, dist] = [homeAt(root), path.join(__dirname, '../../dist')];
  const log = { info: () => undefined, warn: (line) => process.stderr.write(line + os.EOL) };
  const work = openWork({ home, dist, log, version: 'bench', kind: 'serve', now: Date.now });
  try {
    const entry = { id: 'shop', name: 'shop', root, storeDirectory: home.store('shop'), trusted: false };
    await realisticStore(work.projects.storeLocation(entry), 10_000);
    work.projects.save({ ...entry, settings: AgentSettings.parse({}) });
    const database = new (await loadEngine(dist)).Database(
      fs.readFileSync(snapshotFile(entry.storeDirectory)),
    );
    await work.projects.open(entry.id);
    const devam = connectInProcess(work, { channel: 'cli', trusted: true });
    const search = async (query) => {
      const start = performance.now();
      const hits = await devam.call('search.text', { query });
      if (hits.length < 20) throw new Error(`"${query}" found only ${hits.length} tasks.`);
      return performance.now() - start;
    };

    // The store has no index yet, as after an upgrade.
    const building = search(queries[0]);
    const stall = await longestStall(building);
    const times = { index: [], scan: [] };
    for (const query of Array(5).fill(queries).flat()) {
      times.index.push(await search(query));
      times.scan.push(timed(() => scan(database, query)));
    }
    database.close();
    return {
      search: { ours: median(times.index), baseline: median(times.scan), unit: 'ms', target: 0.1 },
      searchIndexBuild: { ours: await building, unit: 'ms' },
      searchIndexStall: { ours: stall, unit: 'ms', target: 30 },
    };
  } finally {
    await work.close();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

/** One pass for the whole query, with no ranking, snippets or accents, and only a count carried out of SQLite. */
function scan(database, query) {
  const selects = Object.entries(columns).map(([table, names]) => {
    return `SELECT 1 FROM "${table}" WHERE ${names.map((name) => `"${name}" LIKE ?1`).join(' OR ')}`;
  });
  database.exec(`SELECT count(*) FROM (${selects.join(' UNION ALL ')})`, [`%${query}%`]);
}

async function longestStall(promise) {
  let [done, longest] = [false, 0];
  const finish = () => (done = true);
  promise.then(finish, finish);
  for (let last = performance.now(); !done; last = performance.now()) {
    await setImmediate();
    longest = Math.max(longest, performance.now() - last);
  }
  return longest;
}
