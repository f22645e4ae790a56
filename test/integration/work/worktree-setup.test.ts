import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { identify, isRunning } from '../../../src/platform/processes';
import { openOwner } from '../../support/owner';
import { scratch } from '../../support/scratch';
import { until } from '../../support/until';

/** A set-up that never ends, and a way to wait for the process that it starts. */
function endlessSetup() {
  const file = path.join(scratch(), 'pid');
  const read = () => fs.existsSync(file) && fs.readFileSync(file, 'utf8');
  const started = async () => {
    await until(read);
    return identify(Number(read()));
  };
  return { command: `sleep 600 & echo $! > ${file}; wait`, started };
}

test('an edited .env is back when a removed worktree is made again, whatever the set-up writes', async () => {
  const owner = await openOwner({
    files: { '.gitignore': '.env\n' },
    settings: { worktreeSetup: 'echo default > .env' },
  });
  const { runs } = await owner.settled(await owner.begin('@WRITE .env edited', { worktree: true }));
  await owner.call('worktree.remove', { task: 1 });
  expect(fs.existsSync(runs[0].directory)).toBe(false);
  await owner.turn(1, '@SAY Back.');
  expect(fs.readFileSync(path.join(runs[0].directory, '.env'), 'utf8')).toBe('edited\n');
});

test('a set-up ends when its owner closes, and leaves no worktree or branch', async () => {
  const { command, started } = endlessSetup();
  const owner = await openOwner({ settings: { worktreeSetup: command } });
  const refused = expect(owner.begin('hello', { worktree: true })).rejects.toThrow('set-up was stopped');
  const sleeper = await started();
  expect((await owner.show(1)).waiting).toEqual({ state: 'queued', text: 'Its worktree is being set up.' });
  await owner.restart();
  await refused;
  expect(isRunning(sleeper)).toBe(false);
  expect(fs.readdirSync(owner.home.worktrees)).toEqual([]);
  expect(execFileSync('git', ['branch', '--list', 'devam/*'], { cwd: owner.repo, encoding: 'utf8' })).toBe(
    '',
  );
});

test('a set-up ends when its owner is killed', async () => {
  const { command, started } = endlessSetup();
  const setup = JSON.stringify({ command, directory: scratch(), environment: { PATH: '/usr/bin:/bin' } });
  const script = `require('./src/work/changes/shell-command.ts').runCommand({ ...${setup}, onOutput() {} })`;
  const owner = spawn(process.execPath, ['--require', 'tsx/cjs', '--eval', script], { stdio: 'inherit' });
  onTestFinished(() => void owner.kill('SIGKILL'));
  const sleeper = await started();
  owner.kill('SIGKILL');
  await until(() => !isRunning(sleeper));
});

test('a task that is deleted just before its set-up begins does not wait for it', async () => {
  const owner = await openOwner({ settings: { worktreeSetup: endlessSetup().command } });
  const task = await owner.begin('hello', { worktree: true, start: false });
  const refused = expect(owner.call('run.continue', { task })).rejects.toThrow('set-up was stopped');
  while (!owner.work.locks.isBusy(task)) await setImmediate();
  await owner.call('task.delete', { task });
  await refused;
  expect(fs.existsSync(owner.home.worktrees)).toBe(false);
});
