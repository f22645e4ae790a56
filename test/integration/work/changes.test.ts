import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../../src/platform/processes';
import { openOwner } from '../../support/owner';
import { git, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';

const lines = (changes = {}) =>
  Array.from({ length: 12 }, (_, at) => `${changes[at + 1] ?? `line ${at + 1}`}\n`).join('');
const read = (directory, name) => fs.readFileSync(path.join(directory, name), 'utf8');

/** A shell run's turn lasts while its session does, so the test can play the agent's part by writing files. */
async function turn(owner, start, files) {
  const { task, run } = await owner.devam(...start);
  const { directory } = (await owner.devam('show', task)).runs[run - 1];
  writeFiles(directory, files);
  await owner.devam('stop', task);
  return { task, directory };
}
const newTask = (goal, ...flags) => ['new', '--agent', 'shell', ...flags, goal];

test("a run's diff is its own, frozen, and a patch that git applies", async () => {
  const owner = await openOwner({ files: { 'a.txt': lines(), 'dirty.txt': 'clean\n' } });
  const { devam, run, repo, root } = owner;
  const clone = path.join(root, 'clone');
  git(root, 'clone', '--quiet', repo, clone);
  writeFiles(repo, { 'dirty.txt': 'not the run\n' });
  const binary = Buffer.from([0, 255, 1, 254, 10]);
  const { task } = await turn(owner, newTask('two turns'), {
    'a.txt': lines({ 1: 'first' }),
    'logo ü.bin': binary,
  });
  await turn(owner, ['say', `continue #${task}`], { 'a.txt': lines({ 1: 'second' }) });
  writeFiles(repo, { 'a.txt': 'later\n' });
  git(repo, 'commit', '--quiet', '--all', '--message=Later');

  execFileSync('git', ['apply'], {
    cwd: clone,
    input: (await run(['diff', task], { encoding: 'buffer' })).stdout,
  });
  expect([read(clone, 'a.txt'), read(clone, 'dirty.txt')]).toEqual([lines({ 1: 'second' }), 'clean\n']);
  expect(fs.readFileSync(path.join(clone, 'logo ü.bin'))).toEqual(binary);
  expect((await devam('diff', task, '--turn', 1)).patch).toContain('-line 1\n+first\n');
  expect((await owner.settled(task)).runs).toMatchObject([{ fileCount: 2, added: 1, removed: 1 }]);
  expect((await run(['diff', task, '--turn', 3])).stderr).toContain('has no turn 3');
});

test("the person's saves are left out, and the files of an overlapping run are marked", async () => {
  const owner = await openOwner();
  const { devam, repo } = owner;
  const window = await owner.connect();
  const customAgents = [
    { id: 'cat', command: '/bin/sh', prompt: ['-c', 'echo 1 > theirs.txt; echo wrote; cat', '{prompt}'] },
  ];
  await window.call('project.open', {
    folder: repo,
    settings: { customAgents },
    environment: owner.environment,
  });
  const first = await devam('new', '--agent', 'cat', 'the first job');
  await until(() => read(repo, 'theirs.txt'));
  writeFiles(repo, { 'mine.txt': 'saved by hand\n' });
  await window.call('caller.saved', { file: path.join(repo, 'mine.txt') });
  expect((await devam('show', first.task)).runs).toMatchObject([{ fileCount: 1, turns: [{ files: [{}] }] }]);
  const marks = async (task) =>
    (await devam('diff', task)).files.map((file) => [file.path, ...file.marks].join());
  expect(await marks(first.task)).toEqual(['theirs.txt']);

  const second = await turn(owner, newTask('the second job'), { 'both.txt': 'by either\n' });
  expect(await devam('finish', first.task)).toMatchObject({
    staged: ['theirs.txt'],
    left: [{ path: 'both.txt' }],
  });
  // The first agent has rested all through the second one's turn.
  expect(await devam('finish', second.task)).toMatchObject({ staged: ['both.txt'], left: [] });
  expect(await devam('revert', second.task)).toMatchObject({ paths: ['both.txt'] });
  await devam('stop', first.task);
  expect(await marks(second.task)).toEqual(['both.txt,overlap']);
  expect((await devam('diff', first.task)).files).toContainEqual(
    expect.objectContaining({ path: 'both.txt', marks: expect.arrayContaining(['overlap']) }),
  );
});

test("a revert spares others' edits, can be undone, and on a conflict changes nothing", async () => {
  const owner = await openOwner({ files: { 'a.txt': lines(), 'b.txt': 'b\n' } });
  const { devam, run, repo } = owner;
  const { task } = await turn(owner, newTask('run A'), { 'a.txt': lines({ 1: 'by A' }), 'new.txt': 'new\n' });
  await turn(owner, newTask('run B'), { 'a.txt': lines({ 1: 'by A', 12: 'by B' }), 'b.txt': 'by B\n' });

  expect(await devam('revert', task, '--file', 'new.txt')).toMatchObject({ paths: ['new.txt'] });
  expect((await devam('diff', task, '--whole')).files).toMatchObject([{ path: 'a.txt' }]);
  expect(await devam('revert', task)).toMatchObject({ paths: ['a.txt'] });
  expect([read(repo, 'a.txt'), read(repo, 'b.txt')]).toEqual([lines({ 12: 'by B' }), 'by B\n']);
  expect(await devam('revert', task)).toMatchObject({ paths: [] });

  await devam('revert', task, '--undo');
  await devam('revert', task, '--undo');
  expect([read(repo, 'a.txt'), read(repo, 'new.txt')]).toEqual([lines({ 1: 'by A', 12: 'by B' }), 'new\n']);

  writeFiles(repo, { 'a.txt': lines({ 1: 'by hand' }) });
  expect(await run(['revert', task])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('a.txt:1'),
  });
  expect([read(repo, 'a.txt'), read(repo, 'new.txt')]).toEqual([lines({ 1: 'by hand' }), 'new\n']);
});

test('reverting a live run is not credited to it, and leaves the files that another run had a hand in', async () => {
  const owner = await openOwner();
  const { devam, repo } = owner;
  const { task } = await devam(...newTask('still running'));
  writeFiles(repo, { 'own.txt': 'own\n' });
  await turn(owner, newTask('meanwhile'), { 'shared.txt': 'whose?\n' });

  expect(await devam('revert', task)).toMatchObject({ paths: ['own.txt'], left: ['shared.txt'] });
  expect(await owner.run(['revert', task])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Nothing was reverted'),
  });
  expect(fs.readdirSync(repo).sort()).toEqual(['.git', 'README.md', 'shared.txt']);
  writeFiles(repo, { 'later.txt': 'later\n' });
  expect((await devam('diff', task)).files.map((file) => file.path)).toEqual([
    'later.txt',
    'own.txt',
    'shared.txt',
  ]);
});

test('a task that is written down keeps its wish for a worktree, and leaves the focus alone', async () => {
  const owner = await openOwner();
  const { task } = await turn(owner, newTask('at hand'), {});
  const later = await owner.devam(...newTask('for later', '--no-run', '--worktree'));
  expect(await owner.devam('say', '--dry-run', 'make the button green')).toMatchObject({ task });
  expect((await turn(owner, ['say', `continue #${later.task}`], {})).directory).toContain(
    owner.home.worktrees,
  );
});

test('a fresh attempt gets a worktree that is set up, rebuilt when gone, compared, applied and finished', async () => {
  const files = {
    'a.txt': lines(),
    '.gitignore': '.env\nready\n',
    '.worktreeinclude': '\ufeff# Secrets\r\n.env\r\n',
  };
  const owner = await openOwner({ files });
  const { devam, repo } = owner;
  const window = await owner.connect();
  const settings = { worktreeSetup: 'echo installing; cp .env ready' };
  await window.call('project.open', { folder: repo, settings, environment: owner.environment });
  writeFiles(repo, { '.env': 'KEY=1\n' });
  const { task } = await turn(owner, newTask('Speed up the list'), { 'a.txt': lines({ 1: 'slow way' }) });
  await devam('revert', task);
  writeFiles(repo, { 'unrelated.txt': 'mine\n' });

  const fresh = await turn(owner, ['say', 'retry in a fresh worktree'], {
    'a.txt': lines({ 1: 'fast way' }),
  });
  expect(fresh.directory).not.toBe(repo);
  expect(read(fresh.directory, 'ready')).toBe('KEY=1\n');
  const { patch } = await window.call('changes.patch', {
    task,
    scope: { of: 'attempts', run: 2, against: 1 },
  });
  expect(Buffer.from(patch, 'base64').toString()).toContain('+fast way');

  const { savedAs } = await devam('worktree', 'remove', task);
  expect(git(repo, 'show', `${savedAs}:a.txt`)).toContain('fast way');
  const again = await devam('say', `continue #${task}`);
  expect(again.warnings).toEqual([expect.stringContaining('made again')]);
  expect(read(fresh.directory, 'a.txt')).toContain('fast way');

  expect(await devam('worktree', 'apply', task)).toMatchObject({ paths: ['a.txt'], conflicted: [] });
  expect(await devam('finish', task)).toMatchObject({
    directory: repo,
    staged: ['a.txt'],
    commitMessage: 'Speed up the list',
  });
  expect(git(repo, 'status', '--short')).toBe('M  a.txt\n?? unrelated.txt');
  expect(git(repo, 'show', ':a.txt')).toContain('fast way');
  expect((await devam('describe', task)).body).toContain('`a.txt` +1 −1');

  writeFiles(fresh.directory, { 'a.txt': lines({ 1: 'faster way' }) });
  const ask = (name, id) => window.call(name, { id, task });
  expect(await ask('worktree.apply', 'second')).toMatchObject({ paths: ['a.txt'], conflicted: [] });
  expect(await ask('task.finish')).toMatchObject({ staged: ['a.txt'], left: [] });
  expect(git(repo, 'show', ':a.txt')).toContain('faster way');
  expect((await ask('revert', 'back')).summary).toContain('The checkout still has');
  await ask('worktree.apply', 'third');
  expect(read(repo, 'a.txt')).toBe(lines());
});

test('Stop ends a set-up that hangs, with all that it started, and no agent starts', async () => {
  const { repo, root, environment, home, connect } = await openOwner();
  const window = await connect();
  const settings = { worktreeSetup: `sleep 600 & echo $! > ${root}/pid; wait` };
  await window.call('project.open', { folder: repo, settings, environment });
  const request = { id: 'hung', directory: repo, prompt: 'hung', agent: 'shell', worktree: true };
  const outcome = window.call('task.create', request).catch((error) => error.message);
  const pid = await until(() => Number(read(root, 'pid')));

  expect(await window.call('run.stop', { task: 1 })).toBe(1);
  expect(await outcome).toContain('set-up was stopped');
  expect([identify(pid), fs.readdirSync(home.worktrees)]).toEqual([undefined, []]);
});

test('a custom agent that fails at once is not reported as started, nor its message as delivered', async () => {
  const { repo, environment, connect } = await openOwner();
  const window = await connect();
  const customAgents = [{ id: 'broken', command: '/bin/sh', prompt: ['-c', 'exit 7', '{prompt}'] }];
  await window.call('project.open', { folder: repo, settings: { customAgents }, environment });
  const request = { id: 'fails', directory: repo, prompt: 'hello there', agent: 'broken' };
  await expect(window.call('task.create', request)).rejects.toThrow('exited with code 7');
  expect((await window.call('task.show', { task: 1 })).runs[0].turns).toMatchObject([
    { messages: [{ state: 'unconfirmed' }] },
  ]);
});

test('deleting a task frees the copies that only it used, and no other', async () => {
  const owner = await openOwner();
  const first = await turn(owner, newTask('the first'), { 'one.txt': 'only the first\n' });
  fs.rmSync(path.join(owner.repo, 'one.txt'));
  const second = await turn(owner, newTask('the second'), { 'two.txt': 'only the second\n' });
  const [{ after }] = (await owner.devam('diff', first.task)).files;
  const window = await owner.connect();
  const reading = () => window.call('changes.read', { task: second.task, hash: after.hash });
  expect(atob(await reading())).toBe('only the first\n');

  await owner.devam('delete', first.task, '--yes');
  await expect(reading()).rejects.toThrow();
  expect((await owner.devam('diff', second.task)).patch).toContain('+only the second');
});

test('a plain folder is a project too, with diffs and without worktrees', async () => {
  const owner = await openOwner();
  fs.rmSync(path.join(owner.repo, '.git'), { recursive: true });
  await owner.devam('project', 'add');
  const { task } = await turn(owner, newTask('no git here'), { 'note.txt': 'hello\n' });
  expect((await owner.devam('diff', task)).files).toMatchObject([{ path: 'note.txt', added: 1 }]);
  expect((await owner.run(newTask('apart', '--worktree'))).stderr).toContain('needs a git repository');
  expect(await owner.devam('list')).toHaveLength(1);
});
