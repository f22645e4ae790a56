import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { patchOf } from '../../../src/changes/patch';
import { revert } from '../../../src/changes/revert';
import { limits } from '../../../src/model/limits';
import { changesBetween, environment, start, summary, tree, workdir } from './workdir';

const huge = `truncate -s ${limits.fileBytes + 1}`;

test('a huge file is listed as skipped, and five turns of it take no space', async () => {
  const { turn, contents } = workdir();
  const files = await turn(`${huge} dump`);
  expect(summary(files)).toEqual(['dump new too-large']);
  for (let n = 0; n < 5; n++) expect(summary(await turn('echo x >> dump'))).toEqual(['dump too-large']);
  expect(await turn('true')).toEqual([]);
  expect(await contents.size()).toBeLessThan(10_000);
});

test('a large file that was changed or deleted is reverted, and takes space only for what changed', async () => {
  const { turn, contents, place, directory } = workdir(
    `${start}; head -c 9M /dev/urandom > log; head -c 9M /dev/urandom > model`,
  );
  const original = tree(directory);
  const turns = [await turn('echo x >> log; rm model')];
  for (let n = 0; n < 4; n++) turns.push(await turn('echo x >> log'));
  expect(summary(turns[0])).toEqual(['log binary', 'model gone binary']);
  await contents.sweep(() => new Set());
  expect(await contents.size()).toBeLessThan(19 * 2 ** 20);

  await revert({ ...place, files: turns.flat() });
  expect(tree(directory)).toEqual(original);
});

test('a patch names a skipped file and still applies', async () => {
  const { turn, contents, sh } = workdir();
  const patch = await patchOf(await turn(`${huge} dump; echo x >> b`), contents);
  expect(String(patch)).toContain('(too large): dump');
  expect(sh('git apply -R; cat b', patch)).toBe('b');
});

test('fifty commits succeed while checkpoints are taken and files come and go', async () => {
  const { checkpoints, directory, sh } = workdir(
    `${start}; git config user.name T; git config user.email t@example.invalid`,
  );
  const before = await checkpoints.take();
  const script =
    'for n in $(seq 50); do mkdir t; touch t/{1..9}; echo $n >> b; git commit -qam $n; rm -r t; done';
  const child = spawn('bash', ['-ec', script], { cwd: directory, env: environment, stdio: 'ignore' });
  onTestFinished(() => void child.kill());
  const ended = once(child, 'exit');
  while (child.exitCode === null) await checkpoints.take();
  expect(await ended).toEqual([0, null]);
  expect(sh('git rev-list --count HEAD')).toBe('51');
  expect(summary(await changesBetween(checkpoints, before, await checkpoints.take()))).toEqual(['b +50 -0']);
});
