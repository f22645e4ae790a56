import fc from 'fast-check';
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { put } from '../../../src/store/change';
import { load } from '../../../src/store/load';
import { Store } from '../../../src/store/store';
import { bundle } from '../bundle';
import { markingMigrations } from './marking-migrations';
import { placeIn } from './samples';

/** What a writer is killed during, each with the number of steps that it takes. One store meets them in turn. */
const moments = { recovery: 24, append: 30, seal: 12, snapshot: 14, install: 4, migration: 24 };
const killsPerStore = 20;

/** Kills real writers, each starting from what the last one left. Throws if anything acknowledged is lost or doubled. */
export async function crashRun(root, { kills, seed, onKill = undefined }) {
  const programs = buildPrograms(path.join(root, 'programs'));
  const dice = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: kills });
  const tally = { commits: 0, kills: {} };
  let [known, upgrades] = [0, 0];
  const live = path.join(root, 'live');

  for (const [round, die] of dice.entries()) {
    if (round % killsPerStore === 0) [known, upgrades] = [await startAfresh(live), 0];
    const planned = Object.keys(moments)[round % Object.keys(moments).length];
    // Recovery knows only the released formats.
    const during = planned === 'recovery' && upgrades > 0 ? 'snapshot' : planned;
    if (during === 'migration') upgrades += 1;
    const order = { root: live, ...programs, during, step: die % moments[during], upgrades };
    const acknowledged = (await killWriter(order)) ?? known;
    const found = await verify(root, upgrades, acknowledged).catch((cause) => {
      throw new Error(`Kill ${round} of seed ${seed}, at step ${order.step} of a ${during}, did harm.`, {
        cause,
      });
    });
    tally.commits += found - known;
    tally.kills[during] = (tally.kills[during] ?? 0) + 1;
    known = found;
    onKill?.(round + 1);
  }
  return tally;
}

function buildPrograms(dist) {
  const real = placeIn(dist).dist;
  fs.renameSync(bundle(path.join(__dirname, 'doomed-worker.ts'), dist), path.join(dist, 'snapshot.js'));
  fs.copyFileSync(path.join(real, 'sql-wasm.wasm'), path.join(dist, 'sql-wasm.wasm'));
  const worker = bundle(path.join(__dirname, '../../../src/main/snapshot.ts'), path.join(dist, 'real'));
  return { dist, worker, writer: bundle(path.join(__dirname, 'doomed-writer.ts'), dist) };
}

async function startAfresh(live) {
  fs.rmSync(live, { recursive: true, force: true });
  const store = await Store.create(placeIn(live));
  store.commit([put('project', { id: 'shop', name: '0', notes: '', createdAt: 0 })]);
  await store.close();
  return 0;
}

/** Returns the last number that it acknowledged. A writer that outlives its chosen step is killed from here. */
async function killWriter(order) {
  const writer = spawn(process.execPath, [order.writer, JSON.stringify(order)], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let output = '';
  writer.stdout.on('data', (chunk) => {
    output += chunk;
    if (output.split('\n').length > (order.during === 'append' ? order.step : 2000)) writer.kill('SIGKILL');
  });
  const [, signal] = await once(writer, 'close');
  assert.equal(signal, 'SIGKILL', 'The writer failed by itself.');
  return output ? Number(output.trimEnd().split('\n').at(-1)) : undefined;
}

/** Looks at a copy, so that the next writer meets the wreckage itself. */
async function verify(root, upgrades, acknowledged) {
  const copy = path.join(root, 'copy');
  fs.rmSync(copy, { recursive: true, force: true });
  fs.cpSync(path.join(root, 'live'), copy, { recursive: true });
  const { tables } = (await load(placeIn(copy), markingMigrations(upgrades))).image;
  const numbers = tables.rows('SELECT number FROM task ORDER BY inserted').flat();
  const projects = tables.rows('SELECT name, notes FROM project');
  tables.close();

  assert.ok(
    [acknowledged, acknowledged + 1].includes(numbers.length),
    `${numbers.length} of ${acknowledged} tasks`,
  );
  assert.ok(
    numbers.every((number, index) => number === index + 1),
    'The tasks are out of order.',
  );
  assert.deepEqual(projects, [[String(numbers.length), '*'.repeat(upgrades)]]);
  return numbers.length;
}
