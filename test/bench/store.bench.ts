import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { encodeEntry } from '../../src/store/journal-entry';
import { snapshotFile } from '../../src/store/location';
import { Store } from '../../src/store/store';
import { median, timed } from './measure';
import { realisticStore, realisticTask } from './realistic-store';

const megabyte = 1024 * 1024;

export default async function measureStore() {
  // Not the system's temporary folder, which may be in memory, where a sync costs nothing.
  const cache = path.join(__dirname, '../../.cache');
  fs.mkdirSync(cache, { recursive: true });
  const root = fs.mkdtempSync(path.join(cache, 'bench-'));
  try {
    const [small, large] = [await placeWith(root, 1000), await placeWith(root, 10_000)];
    const size = fs.statSync(snapshotFile(large.directory)).size / megabyte;
    const stores = { small: await Store.open(small), large: await Store.open(large) };
    const times = writes(stores, path.join(root, 'bare.log'));
    const stalls = [];
    for (let round = 0; round < 3; round++) stalls.push(await snapshotStall(stores.large, 30_000 + round));
    await Promise.all([stores.small.close(), stores.large.close()]);
    return {
      write: { ours: times.large, baseline: times.bare, unit: 'ms', target: 1.5 },
      writeGrowth: { ours: times.large, baseline: times.small, unit: 'ms', target: 1.5 },
      snapshotStall: { ours: median(stalls), unit: 'ms', target: 30 },
      storeSize: { ours: size, unit: 'MB' },
    };
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

async function placeWith(root, tasks) {
  const at = (name) => path.join(root, `${tasks}-${name}`);
  const log = { info: () => undefined, warn: (line) => process.stderr.write(line + os.EOL) };
  const place = {
    directory: at('store'),
    backups: at('backups'),
    dist: path.join(__dirname, '../../dist'),
    log,
  };
  await realisticStore(place, tasks);
  return place;
}

/** Each record of 50 new tasks as a commit of its own, in turn with the same bytes appended to a bare file. */
function writes({ small, large }, bareFile) {
  const descriptor = fs.openSync(bareFile, 'a');
  const times = { small: [], large: [], bare: [] };
  const changes = Array.from({ length: 50 }, (_, index) =>
    realisticTask({ number: 20_000 + index, at: Date.now() }),
  );
  changes.flat().forEach((change, sequence) => {
    const line = encodeEntry({ format: 1, sequence, at: Date.now(), changes: [change] });
    const sides = Object.entries({
      small: () => small.commit([change]),
      large: () => large.commit([change]),
      bare: () => {
        fs.writeSync(descriptor, line);
        fs.fdatasyncSync(descriptor);
      },
    });
    // Taking turns to go first, so that no side always finds the processor's caches warm.
    for (let turn = 0; turn < sides.length; turn++) {
      const [side, write] = sides[(sequence + turn) % sides.length];
      times[side].push(timed(write));
    }
  });
  fs.closeSync(descriptor);
  return { small: median(times.small), large: median(times.large), bare: median(times.bare) };
}

/** The longest that the event loop goes without a turn during a snapshot, while commits go on. */
async function snapshotStall(store, number) {
  const changes = realisticTask({ number, at: Date.now() });
  store.commit(changes);
  let [done, longest, last] = [false, 0, performance.now()];
  void store.snapshot().then(() => (done = true));
  for (let tick = 0; !done; tick++) {
    if (tick % 20 === 0) store.commit([changes[0]]);
    await sleep(1);
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }
  return longest;
}
