import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { git, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';

const pathsIn = async ({ devam }, task) => (await devam('diff', task)).files.map((file) => file.path);

test('what the person does during a turn is in no diff, and neither Finish nor Revert touches it', async () => {
  const owner = await openOwner({ files: { 'a.txt': 'a\n', 'b.txt': 'b\n' } });
  const { devam, repo } = owner;
  const task = await owner.begin(
    '@WRITE own.txt own\n@RUN touch ../running; until [ -e ../go ]; do sleep 0.05; done\n@HOLD model',
  );
  await until(() => fs.existsSync(path.join(owner.root, 'running')));
  writeFiles(repo, { 'pasted.txt': 'pasted\n' });
  await owner.call('caller.saved', { file: path.join(repo, 'pasted.txt') });
  writeFiles(owner.root, { go: '' });
  owner.model.release('model');
  await owner.settled(task);

  owner.model.when('wait', '@HOLD again');
  await owner.call('run.continue', { task, text: 'wait' });
  await until(() => owner.model.prompts().length === 2);
  fs.renameSync(path.join(repo, 'a.txt'), path.join(repo, 'renamed.txt'));
  fs.rmSync(path.join(repo, 'b.txt'));
  writeFiles(repo, { 'from-shell.txt': 'mine\n' });
  owner.model.release('again');
  await owner.settled(task);

  expect(await pathsIn(owner, task)).toEqual(['own.txt']);
  expect(await devam('finish', task)).toMatchObject({ staged: ['own.txt'], left: [] });
  await devam('revert', task);
  expect(fs.readdirSync(repo).sort()).toEqual(['.git', 'from-shell.txt', 'pasted.txt', 'renamed.txt']);
});

test('six tasks in one folder each have their own ten files, by edit tool or by command', async () => {
  const owner = await openOwner();
  const names = (n) => Array.from({ length: 10 }, (_, at) => `task${n}-${at}.txt`);
  const tasks = [];
  for (let n = 0; n < 6; n++) {
    const edits = names(n).map((name) => `@WRITE ${name} ${name}`);
    const command = `@RUN for i in 0 1 2 3 4 5 6 7 8 9; do echo ${n}$i > task${n}-$i.txt; sleep 0.02; done`;
    tasks.push(await owner.begin(['@HOLD all', ...(n % 2 ? edits : [command])].join('\n')));
  }
  await until(() => owner.model.prompts().length === 6);
  owner.model.release('all');
  await Promise.all(tasks.map(owner.settled));

  for (const [n, task] of tasks.entries()) expect(await pathsIn(owner, task)).toEqual(names(n));
  for (const n of [0, 1]) expect((await owner.devam('revert', tasks[n])).paths).toEqual(names(n));
  expect(fs.readdirSync(owner.repo).filter((name) => name.startsWith('task'))).toHaveLength(40);
});

test('work in a worktree that the agent entered is shown and reverted there', async () => {
  const owner = await openOwner({ files: { 'README.md': 'one\n' } });
  const worktree = path.join(owner.repo, '.claude/worktrees/w');
  const task = await owner.begin('@TOOL EnterWorktree {"name":"w"}\n@RUN echo two >> README.md');
  await owner.settled(task);
  expect((await owner.devam('diff', task)).files).toMatchObject([
    { path: 'README.md', added: 1, removed: 0 },
  ]);
  await owner.devam('revert', task);
  expect(git(worktree, 'status', '--short')).toBe('');

  const { runs } = await owner.turn(
    task,
    '@WRITE in.txt 1\n@TOOL ExitWorktree {}\n@WRITE out.txt 2\n@SAY Both.',
  );
  expect(runs[0].turns.slice(1)).toMatchObject([
    { number: 2, files: [{ path: 'in.txt' }] },
    { number: 3, files: [{ path: 'out.txt' }], answer: 'Both.' },
  ]);
});
