import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../../src/platform/processes';
import { openOwner } from '../../support/owner';
import { git } from '../../support/repository';
import { until } from '../../support/until';

/** Fails with the text of `state` unless that is "good". It waits while `~/hold` exists, and notes each run in `~/runs`. */
const script = `echo $$ >> ~/runs
while [ -e ~/hold ]; do sleep 0.02; done
date > coverage.txt
grep -q good state || { echo "FAIL: $(cat state) (took $$ ms)"; exit 1; }
echo all well`;

async function withCheck(settings = {}) {
  const owner = await openOwner({
    files: { 'check.sh': script, state: 'good\n' },
    settings: { check: 'sh check.sh', ...settings },
  });
  const inHome = (name) => path.join(owner.environment.HOME, name);
  const runs = () =>
    fs.existsSync(inHome('runs')) ? fs.readFileSync(inHome('runs'), 'utf8').trim().split('\n') : [];
  const hold = () => {
    fs.writeFileSync(inHome('hold'), '');
    return () => fs.rmSync(inHome('hold'));
  };
  return { owner, runs, hold };
}

const checksOf = ({ runs }) => runs[0].turns.map(({ check }) => check && (check.sequel ?? check.passed));
const mendRequests = (owner) => owner.model.prompts().filter((prompt) => prompt.includes("project's check"));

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

test('an agent with no signals is checked when it exits, and started again with the failure', async () => {
  const mend = 'case "$0" in *"FAIL: broken"*) echo good;; *) echo broken;; esac > state';
  const customAgents = [{ id: 'bot', command: 'sh', arguments: ['-c', mend], prompt: ['{prompt}'] }];
  const { owner } = await withCheck({ customAgents });
  await owner.devam('new', '--agent', 'bot', '--until-green', 'break it');
  await until(async () => (await owner.show(1)).check?.state === 'passed');
  expect(checksOf(await owner.show(1))).toEqual(['sent-back', true]);
});

test('a check outlives its owner, and is run for a turn that ended with none, with one message back', async () => {
  const { owner, runs, hold } = await withCheck();
  owner.model.when('FAIL: broken', '@WRITE state good');
  const release = hold();
  await owner.begin('@HOLD away @WRITE state broken', { untilGreen: true });
  await owner.stop();
  owner.model.release('away');
  await until(() => fs.readFileSync(path.join(owner.repo, 'state'), 'utf8') === 'broken\n');
  await owner.start();
  await until(() => runs().length === 1);
  expect(await owner.call('task.summary', { task: 1 })).toMatchObject({
    check: { state: 'running' },
    need: undefined,
  });

  await owner.loseSessions();
  await owner.restart();
  expect(identify(Number(runs()[0]))).toBeUndefined();
  release();
  expect(checksOf(await owner.settled(1))).toEqual(['sent-back', true]);
  expect(mendRequests(owner)).toHaveLength(1);
});

test('a new turn or a stop ends a running check, and the time limit ends all that it started', async () => {
  const { owner, runs, hold } = await withCheck();
  const release = hold();
  await owner.begin('@WRITE state broken', { untilGreen: true });
  await until(() => runs().length === 1);
  await owner.call('run.continue', { task: 1, text: '@SAY Only talk.' });
  await until(() => runs().length === 2);
  await owner.devam('stop', 1);
  await until(() => runs().every((pid) => !identify(Number(pid))));
  expect(checksOf(await owner.settled(1))).toEqual([undefined, undefined]);
  release();

  const check = '(setsid sleep 600 & echo $! > ~/runs); echo begun; sleep 600';
  await owner.addProject(owner.repo, { settings: { check, checkTimeout: 1 } });
  expect(await owner.devam('check', 1)).toMatchObject({
    passed: false,
    timedOut: true,
    output: expect.stringMatching(/^begun\s+.*timed out/),
  });
  expect(identify(Number(runs()[0]))).toBeUndefined();
});

test("a result is stale if the person saved a file meanwhile, and a check's file is not simply another agent's", async () => {
  const { owner, runs, hold } = await withCheck();
  const release = hold();
  await owner.begin('@WRITE notes.txt a');
  await until(() => runs().length === 1);
  fs.writeFileSync(path.join(owner.repo, 'notes.txt'), 'saved meanwhile');
  await owner.call('caller.saved', { file: path.join(owner.repo, 'notes.txt') });
  await owner.begin('@RUN touch ~/begun; until ls | grep -q overa; do sleep 0.02; done', { agent: 'codex' });
  await until(() => fs.existsSync(path.join(owner.environment.HOME, 'begun')));
  release();
  expect((await owner.settled(1)).check).toMatchObject({ state: 'stale', passed: true });
  expect((await owner.settled(2)).runs[0].turns[0].files).toMatchObject([
    { path: 'coverage.txt', marks: ['overlap'] },
  ]);
});

test('with no check set, the manifest suggests one and nothing runs', async () => {
  const scripts = { test: 'touch ran', lint: 'touch ran' };
  const files = {
    'package.json': `\ufeff${JSON.stringify({ scripts })}`,
    'pnpm-lock.yaml': '',
    Makefile: 'check: all\r\n',
  };
  const owner = await openOwner({ files });
  expect(await owner.call('check.suggest', { directory: owner.repo })).toEqual({
    suggestions: ['pnpm test', 'pnpm run lint', 'make check'],
  });
  expect(await owner.run(['new', '--until-green', 'add a test'])).toMatchObject({ status: 2 });
  expect(checksOf(await owner.settled(await owner.begin('@WRITE a.txt a')))).toEqual([undefined]);
  expect((await owner.run(['check', 1])).stderr).toContain('such as "pnpm test"');
  expect(fs.existsSync(path.join(owner.repo, 'ran'))).toBe(false);
});
