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

const rounds = 9;

/** A cold owner on 10,000 tasks: the time to the tree's first page, and what it then costs the host. */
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
      JSON.parse(execFileSync(process.execPath, ['--expose-gc', program, ...args], { encoding: 'utf8' }));
    const sides = Array.from({ length: rounds }, () => [
      cold('owner', home.root),
      cold('bare', snapshotFile(directory)),
    ]);
    const [ours, baseline] = [0, 1].map((side) => median(sides.map((pair) => pair[side].ms)));
    const { stall, megabytes } = cold('words', home.root);
    const size = fs.statSync(snapshotFile(directory)).size / 2 ** 20;
    return {
      open: { ours, baseline, unit: 'ms', target: 3 },
      routerIndexStall: { ours: stall, unit: 'ms', target: 50 },
      hostMemory: { ours: megabytes, unit: 'MB', target: Math.round(2 * size + 100) },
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
