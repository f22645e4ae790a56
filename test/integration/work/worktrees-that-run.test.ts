import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { openOwner } from '../../support/owner';
import { git, repository, scratch, writeFiles } from '../../support/scratch';
import { commit, edit, lines, read } from '../forge/hosted';

const server = `require('http').createServer((_, reply) => reply.end(process.cwd())).listen(process.env.DEVAM_PORT, '127.0.0.1');`;

test('each worktree has its own ports for its agent, its set-up, its preview and its teardown', async () => {
  const notes = path.join(scratch(), 'notes');
  const settings = {
    worktreeSetup: `echo up $DEVAM_PORT >> ${notes}`,
    worktreeRun: `${process.execPath} server.js`,
    worktreeTeardown: `echo down $DEVAM_PORT >> ${notes}; echo Docker is gone; exit 3`,
  };
  const owner = await openOwner({ files: { 'server.js': server }, settings });
  const begin = async (script) => {
    const task = await owner.begin(`@RUN echo $DEVAM_PORT > port ${script}`, { worktree: true });
    const { directory } = (await owner.settled(task)).runs[0];
    return { task, directory, port: Number(read(directory, 'port')) };
  };
  const [one, other] = [await begin(''), await begin('@WRITE server.js throw new Error("No database.")')];
  expect(Math.abs(other.port - one.port)).toBeGreaterThanOrEqual(10);

  const { url } = await owner.devam('worktree', 'run', one.task);
  expect(url).toBe(`http://localhost:${one.port}/`);
  expect(await (await fetch(url)).text()).toBe(one.directory);
  expect((await owner.show(one.task)).runs[0].preview).toBe(url);
  expect((await owner.run(['worktree', 'run', other.task])).stderr).toContain('No database.');

  const { summary } = await owner.devam('worktree', 'remove', one.task);
  expect(summary).toContain('teardown command failed with status 3. Docker is gone Removed the worktree.');
  await expect(fetch(url)).rejects.toThrow();
  expect(fs.readFileSync(notes, 'utf8')).toBe(`up ${one.port}\nup ${other.port}\ndown ${one.port}\n`);
});

test("a worktree is brought up to date, its agent resolves the conflicts, and the diff stays the task's own", async () => {
  const owner = await openOwner({ files: { 'cart.js': lines() } });
  const task = await owner.begin(`Fix it\n\n${edit(2, 'ours')} @WRITE tax.js tax`, { worktree: true });
  const { directory } = (await owner.settled(task)).runs[0];
  commit(owner.repo, { 'cart.js': lines([2, 'theirs'], [10, 'newer']), 'new.js': 'new\n' });
  const resolved = lines([2, 'both'], [10, 'newer']);
  owner.model.when(
    'are in conflict',
    `@HOLD resolve @WRITE cart.js ${resolved.trim().replaceAll('\n', '\\n')}`,
  );

  expect(await owner.devam('worktree', 'update', task)).toMatchObject({ conflicted: ['cart.js'] });
  owner.model.release('resolve');
  await owner.settled(task);
  await vi.waitUntil(() => git(directory, 'log', '-1', '--format=%s').startsWith('Merge main'), 60_000);
  expect(git(directory, 'status', '--porcelain')).toBe('');
  for (const flags of [[], ['--whole']]) {
    const { patch } = await owner.devam('diff', task, ...flags);
    expect(patch.match(/^[+-]\w.*/gm)).toEqual(['-theirs', '+both', '+tax']);
  }
  expect((await owner.devam('worktree', 'update', task)).summary).toContain('is up to date');

  await owner.devam('worktree', 'apply', task);
  expect(read(owner.repo, 'cart.js')).toBe(resolved);
  await owner.devam('revert', task);
  expect(git(directory, 'diff', 'main')).toBe('');
});

test("what an agent changes in a further directory is in the task's diff, and in its revert or not at all", async () => {
  const owner = await openOwner();
  const [library, plain] = [repository({ 'index.js': lines() }, path.join(owner.root, 'library')), scratch()];
  expect((await owner.run(['new', 'Fix it', '--add-dir', '..'])).stderr).toContain('holds it');
  const inside = { insideRun: true };
  await expect(
    owner.call('task.create', { directory: owner.repo, prompt: 'x', addDirs: [plain] }, inside),
  ).rejects.toThrow('desk');

  const script = `@WRITE own.js own @RUN sed -i 2s/.*/fixed/ ../library/index.js @WRITE ${plain}/note.txt note`;
  const { task } = await owner.devam('new', script, '--add-dir', '../library', '--add-dir', plain);
  await owner.settled(task);
  const { files, patch, notes } = await owner.devam('diff', task);
  expect(files.map((file) => file.path).sort()).toEqual(
    [`${library}/index.js`, `${plain}/note.txt`, 'own.js'].sort(),
  );
  expect(patch).toContain('+++ b/../library/index.js');
  expect(notes).toEqual([]);

  const state = () => [
    fs.existsSync(path.join(owner.repo, 'own.js')),
    read(library, 'index.js'),
    fs.readdirSync(plain),
  ];
  writeFiles(library, { 'index.js': lines([2, 'edited since']) });
  expect((await owner.run(['revert', task])).stderr).toContain(`${library}/index.js:2`);
  writeFiles(library, { 'index.js': lines([2, 'fixed'], [9, 'mine']) });
  const before = state();
  expect(before).toEqual([true, lines([2, 'fixed'], [9, 'mine']), ['note.txt']]);
  await owner.devam('revert', task);
  expect(state()).toEqual([false, lines([9, 'mine']), []]);
  await owner.devam('revert', task, '--undo');
  expect(state()).toEqual(before);
});
