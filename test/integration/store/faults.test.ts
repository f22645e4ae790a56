import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundle } from '../../support/bundle';
import { dist, root, scratch } from '../../support/scratch';
import { crashRun } from '../../support/store/crash-run';
import { filesUnder } from '../../support/store/samples';
import { newStore, numbersIn, reopen } from '../../support/store/stores';

test('writers killed during appends, snapshots, migrations and recovery lose and double nothing', async () => {
  const { commits, kills } = await crashRun(scratch(), { kills: 6, seed: 1 });
  expect(Object.keys(kills)).toHaveLength(6);
  expect(commits).toBeGreaterThan(0);
});

test('a full disk fails the change clearly, and a smaller one still fits', async () => {
  const { place, store } = await newStore(1);
  await store.close();
  const { outcomes, numbers, warnings } = hinderedWriter(place, 'ulimit -f 16', [10, 50_000, 10]);
  expect(outcomes).toEqual([
    'saved',
    expect.stringMatching(/^store-write: .*journal.*disk is full/),
    'saved',
  ]);
  expect(warnings).toEqual([expect.stringMatching(/snapshot.*disk is full/)]);
  expect(numbers).toEqual([1, 100, 102]);
  expect(numbersIn(await reopen(place))).toEqual(numbers);
});

test('a read-only store can be read, and fails each change clearly', async () => {
  const { place, store } = await newStore(1);
  await store.close();
  const before = filesUnder(place.directory);
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+w', place.directory]));
  const { outcomes, numbers } = hinderedWriter(place, 'chmod -R a-w store', [10, 10]);
  expect(outcomes).toEqual(Array(2).fill(expect.stringMatching(/^store-write: .*read-only/)));
  expect(numbers).toEqual([1]);
  expect(filesUnder(place.directory)).toEqual(before);
});

/** Runs a real writer as an ordinary user, after the shell command `hindrance`. */
function hinderedWriter(place, hindrance, lengths) {
  const cwd = path.dirname(place.directory);
  const writer = bundle(path.join(root, 'test/support/store/hindered-writer.ts'), cwd);
  for (const name of ['snapshot.js', 'sql-wasm.wasm'])
    fs.copyFileSync(path.join(dist, name), path.join(cwd, name));
  if (process.getuid() === 0) execFileSync('chown', ['-R', '65534', cwd]);
  const command = [process.execPath, writer, JSON.stringify({ root: cwd, lengths })];
  return JSON.parse(
    execFileSync('sh', ['-c', `${hindrance} && exec "$@"`, 'sh', ...command], { cwd, encoding: 'utf8' }),
  );
}
