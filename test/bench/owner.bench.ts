import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { AgentSettings } from '../../src/model/agent';
import { homeAt } from '../../src/platform/paths';
import { Catalog } from '../../src/store/catalog';
import { snapshotFile } from '../../src/store/location';
import { median } from './measure';
import { realisticStore } from './realistic-store';

const rounds = 7;

/** A cold owner on 10,000 tasks: the time to the tree's first page, to the first words and search, and what it then costs the host. */
export default async function measureOwner() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  try {
    const home = homeAt(path.join(root, 'home'));
    const log = { info: () => undefined, warn: console.error };
    const directory = home.store('shop');
    await realisticStore(
      { directory, backups: home.backups('shop'), dist: path.join(__dirname, '../../dist'), log },
      10_000,
      { root },
    );
    const settings = AgentSettings.parse({});
    Catalog.open(home).save({
      id: 'shop',
      name: 'shop',
      root,
      storeDirectory: directory,
      trusted: true,
      settings,
    });

    const program = bundled(path.join(__dirname, 'cold-start.ts'));
    const cold = (...args) =>
      JSON.parse(execFileSync(process.execPath, [program, ...args], { encoding: 'utf8' }));
    const sides = { open: home.root, bare: snapshotFile(directory), words: home.root, search: home.root };
    // The store is as an upgrade leaves it, with no index. The worker builds them once, for every later owner.
    const ever = cold('words', home.root);
    const hosts = [1, 2, 3].map(() => cold('host', home.root));
    const times = Array.from({ length: rounds }, () => Object.entries(sides).map((side) => cold(...side).ms));
    const [open, bare, words, search] = [0, 1, 2, 3].map((side) => median(times.map((round) => round[side])));
    const host = (figure) => median(hosts.map((each) => each[figure]));
    return {
      open: { ours: open, baseline: bare, unit: 'ms', target: 1.5 },
      firstWords: { ours: words, unit: 'ms', target: 300 },
      firstSearch: { ours: search, unit: 'ms', target: 300 },
      firstWordsEver: { ours: ever.ms, unit: 'ms' },
      hostMemory: { ours: host('megabytes'), unit: 'MB', target: 150 },
      hostMemoryPeak: { ours: host('peak'), unit: 'MB' },
      hostStall: { ours: host('stall'), unit: 'ms', target: 30 },
    };
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

/** A loader of TypeScript would also go through every file that either side loads. */
function bundled(entry) {
  const outfile = path.join(__dirname, '../../.cache/bench/cold-start.js');
  buildSync({ entryPoints: [entry], outfile, bundle: true, platform: 'node' });
  return outfile;
}
