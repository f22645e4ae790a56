import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../../support/repository';
import { until } from '../../support/until';
import { checksOf, mendRequests, withCheck } from './unattended';

test('a turn that changed files is checked, and the result is in the turn, the mark and the memory until files change', async () => {
  const { owner, runs } = await withCheck();
  await owner.devam('new', '@WRITE state broken');
  expect(await owner.devam('wait', 1)).toMatchObject({
    check: { state: 'failed' },
    need: { kind: 'failed', text: 'The check (sh check.sh) failed.' },
  });
  expect((await owner.devam('brief', 1)).brief).toContain('`sh check.sh` failed: FAIL: broken');
  expect(await owner.run(['check', 1])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('FAIL: broken'),
  });

  await owner.turn(1, '@SAY Only talk.');
  const mended = await owner.turn(1, '@WRITE state good');
  expect(checksOf(mended)).toEqual([false, undefined, true]);
  expect(runs()).toHaveLength(3);
  expect(mendRequests(owner)).toEqual([]);
  // What the check wrote is not the agent's, and does not make its own result stale. Nor does a commit.
  expect(mended.runs[0].turns.flatMap(({ files }) => files.map((file) => file.path))).toEqual([
    'state',
    'state',
  ]);
  git(owner.repo, 'add', '--all');
  git(owner.repo, 'commit', '--message=Work');
  expect((await owner.devam('list'))[0].check.state).toBe('passed');

  fs.writeFileSync(path.join(owner.repo, 'state'), 'edited by hand');
  expect((await owner.devam('show', 1)).check).toMatchObject({ state: 'stale', passed: true });
  expect((await owner.devam('brief', 1)).brief).toContain('Files have changed since');
  expect(await owner.devam('check', 1)).toMatchObject({
    passed: false,
    output: expect.stringContaining('by hand'),
  });
  expect(checksOf(await owner.show(1))).toEqual([false, undefined, true]);

  await owner.begin('@WRITE other.txt another task', { agent: 'codex' });
  await until(async () => (await owner.call('task.summary', { task: 1 })).check.state === 'stale');
  await expect(owner.call('check.run', { task: 1 }, { insideRun: true })).rejects.toMatchObject({
    code: 'refused',
  });
});

test('until green, a failure goes back until it passes, repeats or has gone back three times', async () => {
  const { owner } = await withCheck();
  owner.model.when('FAIL: once', '@WRITE state good');
  owner.model.when('FAIL: stuck', '@SAY I changed nothing.');
  for (const step of [1, 2, 3, 4]) owner.model.when(`FAIL: step ${step}`, `@WRITE state step ${step + 1}`);
  for (const state of ['once', 'stuck', 'step 1'])
    await owner.devam('new', '--worktree', '--until-green', `@WRITE state ${state}`);

  const [mended, stuck, endless] = [await owner.settled(1), await owner.settled(2), await owner.settled(3)];
  expect(checksOf(mended)).toEqual(['sent-back', true]);
  expect(checksOf(stuck)).toEqual(['sent-back', 'repeated']);
  expect(checksOf(endless)).toEqual(['sent-back', 'sent-back', 'sent-back', 'no-tries']);
  expect([mended, stuck, endless].map(({ need }) => need.kind)).toEqual(['unread', 'failed', 'failed']);
  expect((await owner.devam('memory', 1)).filter(({ agent }) => !agent).map(({ text }) => text)).toEqual([
    '@WRITE state once',
  ]);

  // The person's next words give it new tries.
  expect(checksOf(await owner.turn(2, '@WRITE state once')).slice(2)).toEqual(['sent-back', true]);

  await owner.call('run.follow', { task: 1, relation: 'rival', text: '@WRITE state stuck' });
  await owner.settled(1);
  expect(await owner.devam('compare', 1)).toMatchObject([
    { run: 1, current: false, check: { state: 'passed' }, findings: 0, fileCount: 0, turnCount: 2 },
    { run: 2, current: true, check: { state: 'failed' }, fileCount: 1, usage: { output: 40 } },
  ]);
});
