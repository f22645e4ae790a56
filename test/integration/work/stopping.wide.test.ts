import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../../src/platform/processes';
import { openDesk } from '../../support/desk';
import { openOwner } from '../../support/owner';
import { git } from '../../support/repository';
import { until } from '../../support/until';
import { hour, waitingOf, withCheck } from './unattended';

const endless = 'echo half > made-by-set-up; sleep 600 & echo $! >> ~/sleepers; wait';

function sleepers({ environment }) {
  const file = path.join(environment.HOME, 'sleepers');
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').filter(Boolean).map(Number) : [];
}
const hasBegun = (owner, times = 1) => until(() => sleepers(owner).length === times);

function expectNothingLeft(owner) {
  expect(sleepers(owner).filter(identify)).toEqual([]);
  expect(fs.existsSync(owner.home.worktrees) ? fs.readdirSync(owner.home.worktrees) : []).toEqual([]);
  expect(git(owner.repo, 'branch', '--list', 'devam/*')).toBe('');
  expect(owner.model.prompts()).toEqual([]);
}

const endings = {
  stop: (owner, task) => owner.call('run.stop', { task }),
  'stop --run 1': (owner, task) => owner.call('run.stop', { task, run: 1 }),
  archive: (owner, task) => owner.call('task.status', { task, status: 'archived' }),
  delete: (owner, task) => owner.call('task.delete', { task }),
};

test.each(Object.keys(endings))(
  '%s ends a set-up at any moment, and those that wait behind it',
  { timeout: 60_000 },
  async (ending) => {
    const owner = await openOwner({
      files: { '.gitattributes': '*.big filter=slow\n', 'a.big': 'a\n' },
      settings: { worktreeSetup: endless },
    });
    const moments = {
      before: (task) => until(() => owner.work.locks.isBusy(task), { everyMs: 0 }),
      'in its command': () => hasBegun(owner, 1),
      'in the checkout': () => hasBegun(owner, 2),
    };
    for (const [name, moment] of Object.entries(moments)) {
      if (name === 'in the checkout')
        git(owner.repo, 'config', 'filter.slow.smudge', 'sleep 600 & echo $! >> ~/sleepers; wait');
      const task = await owner.begin('hello', { worktree: true, start: false });
      const starts = [1, 2].map(() => owner.call('run.continue', { task }).catch(({ message }) => message));
      await moment(task);
      await endings[ending](owner, task);
      for (const outcome of await Promise.all(starts)) expect(outcome, name).toContain('was stopped');
      expectNothingLeft(owner);
    }
  },
);

test('a start that waits behind a deletion sets nothing up', { timeout: 30_000 }, async () => {
  const owner = await openOwner({ settings: { worktreeSetup: endless } });
  const task = await owner.begin('hello', { worktree: true, start: false });
  const outcomes = await Promise.allSettled(
    ['task.delete', 'run.continue'].map((name) => owner.call(name, { task })),
  );
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
  expectNothingLeft(owner);
});

test.each([
  ['stop', 'paused'],
  ['schedules pause', 'paused'],
  ['schedules delete', undefined],
])('after `%s`, a task whose time had come does not start', { timeout: 30_000 }, async (command, state) => {
  const owner = await openOwner({ settings: { worktreeSetup: endless } });
  await owner.begin('hello', { worktree: true, at: owner.clock.now() + hour });
  owner.clock.advance(hour);
  await hasBegun(owner);
  await owner.devam(...command.split(' '), 1);
  await owner.settled(1);
  expect((await waitingOf(owner, 1))?.state).toBe(state);
  expectNothingLeft(owner);
});

test('stop ends a teardown, and the worktree goes all the same', { timeout: 30_000 }, async () => {
  const owner = await openOwner({ settings: { worktreeTeardown: endless } });
  await owner.settled(await owner.begin('@WRITE a.txt a', { worktree: true }));
  const removal = owner.call('worktree.remove', { task: 1 });
  await hasBegun(owner);
  await owner.devam('stop', 1);
  expect((await removal).summary).toMatch(/did not finish.*Removed the worktree/);
  expect(sleepers(owner).filter(identify)).toEqual([]);
});

test.each(['stop', 'delete'])('%s ends a check that was asked for', { timeout: 30_000 }, async (ending) => {
  const { owner, runs, hold } = await withCheck();
  await owner.settled(await owner.begin('@SAY Only talk.'));
  hold();
  const checking = owner.run(['check', 1]);
  await until(() => runs().length === 1);
  await endings[ending](owner, 1);
  expect(await checking).toMatchObject({ status: 1, stderr: expect.stringContaining('was stopped') });
  expect(identify(Number(runs()[0]))).toBeUndefined();
});

test('a server that a check leaves behind is ended, so that the next check does not meet it', async () => {
  const owner = await openOwner({ settings: { check: 'sleep 600 & echo $! >> ~/sleepers' } });
  expect((await owner.settled(await owner.begin('@WRITE a.txt a'))).check.state).toBe('passed');
  await until(() => sleepers(owner).filter(identify).length === 0, { seconds: 10 });
});

test('a worktree that was being made again when its owner was killed is finished before its agent starts', async () => {
  const desk = await openDesk({ files: { '.gitignore': '.env\nready\n' } });
  const [hold, settings] = ['hold', 'settings.json'].map((name) => path.join(desk.environment.HOME, name));
  const setUp = `if [ -e ~/hold ]; then ${endless}; fi; touch ready`;
  fs.writeFileSync(settings, JSON.stringify({ 'devam.worktreeSetup': setUp }));
  await desk.devam('project', 'add', '--settings', settings);
  await desk.devam('new', '--agent', 'codex', '--worktree', '@RUN echo mine > .env; rm ready');
  const [{ directory }] = (await desk.settled(1)).runs;
  await desk.devam('worktree', 'remove', 1);

  fs.writeFileSync(hold, '');
  const said = desk.run(['say', '--task', 1, '@RUN cat .env ready > seen && echo set up >> seen']);
  await hasBegun(desk);
  await desk.endServer('SIGKILL');
  fs.rmSync(hold);
  await desk.serve();
  await said;
  await desk.devam('say', '--task', 1, '@SAY Anything else.');
  await desk.settled(1);
  expect(fs.readFileSync(path.join(directory, 'seen'), 'utf8')).toBe('mine\nset up\n');
  expect(fs.readdirSync(desk.home.worktrees)).toEqual([path.basename(directory)]);
});
