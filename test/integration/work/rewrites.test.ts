import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, test, vi } from 'vitest';
import { put } from '../../../src/store/change';
import { openOwner } from '../../support/owner';
import { openRecord } from '../../support/record';
import { git, writeFiles } from '../../support/scratch';
import { tree } from '../changes/workdir';

const read = (directory, name) => fs.readFileSync(path.join(directory, name), 'utf8');

function failNextCommit({ store }) {
  vi.spyOn(store, 'commit').mockImplementationOnce(() => {
    throw new Error('The disk is full.');
  });
}

test("a revert leaves what may be a pull's or a later edit, refuses a review, and does nothing off the record", async () => {
  const record = await openRecord();
  const { repo, call } = record;
  const names = ['git', 'own', 'unattended'];
  const files = Object.fromEntries(names.map((name) => [name, [undefined, 'new\n']]));
  const task = await record.task('three files', [{ prompt: 'write', files }]);
  await record.run(task, [{ prompt: 'review', answer: 'Fine.' }], { reviews: 1 });
  writeFiles(repo, Object.fromEntries(names.map((name) => [name, 'new\n'])));
  const { project } = await record.work.projects.task(task);
  const marked = project.store.find('file', { path: ['git', 'unattended'] });
  project.commit(
    undefined,
    marked.map((file) => put('file', { ...file, marks: [file.path] })),
  );

  expect(await call('revert.preview', { task, run: 1 })).toMatchObject({
    paths: ['own'],
    left: [
      { path: 'git', because: expect.stringContaining('a pull') },
      { path: 'unattended', because: expect.stringContaining('session was lost') },
    ],
  });
  await expect(call('revert', { task, run: 2 })).rejects.toThrow('revert run 1');
  failNextCommit(project);
  await expect(call('revert', { task })).rejects.toThrow('disk is full');
  expect(await call('revert', { task })).toMatchObject({ paths: ['own'], left: ['git', 'unattended'] });
  failNextCommit(project);
  await expect(call('revert.undo', { task })).rejects.toThrow('disk is full');
  expect(fs.existsSync(path.join(repo, 'own'))).toBe(false);
  expect(await call('revert', { task, path: 'git' })).toMatchObject({ paths: ['git'] });
});

test('undoing an apply that conflicted restores the index too, even after the project has moved', async () => {
  const record = await openRecord();
  const { repo, root, call } = record;
  const settings = { worktreeSetup: 'true' };
  await call('project.open', { folder: repo, settings, environment: {} });
  const [directory, base] = [path.join(root, 'tree'), git(repo, 'rev-parse', 'HEAD')];
  git(repo, 'worktree', 'add', '--quiet', '-b', 'apart', directory);
  const task = await record.task('apart');
  await record.run(task, [{ prompt: 'write' }], { directory, worktree: { branch: 'apart', base } });
  writeFiles(directory, { 'README.md': 'theirs\n', both: 'theirs\n' });
  writeFiles(repo, { 'README.md': 'staged\n' });
  git(repo, 'add', 'README.md');
  writeFiles(repo, { 'README.md': 'ours\n', both: 'ours\n' });
  const state = (at) => [git(at, 'ls-files', '--stage'), read(at, 'README.md'), read(at, 'both')];
  const before = state(repo);
  const { project } = await record.work.projects.task(task);

  failNextCommit(project);
  await expect(call('worktree.apply', { task })).rejects.toThrow('disk is full');
  expect(state(repo)).toEqual(before);
  expect(await call('worktree.apply', { task })).toMatchObject({ conflicted: ['README.md', 'both'] });
  const inConflict = state(repo);
  failNextCommit(project);
  await expect(call('revert.undo', { task })).rejects.toThrow('disk is full');
  expect(state(repo)).toEqual(inConflict);

  const moved = path.join(root, 'moved');
  fs.renameSync(repo, moved);
  await record.addProject(moved);
  await call('project.relink', { project: record.project, folder: moved });
  expect(project.entry().settings).toMatchObject(settings);
  await call('revert.undo', { task });
  expect(state(moved)).toEqual(before);
});

/** Breaks an operation off once it has changed a file, with no way to put that back, as a kill would. Then a new owner starts. */
async function cutOff(owner, task, name) {
  const { contents } = (await owner.work.projects.task(task)).project;
  const read = contents.read.bind(contents);
  const start = tree(owner.repo);
  vi.spyOn(contents, 'read').mockImplementation((hash) =>
    isDeepStrictEqual(tree(owner.repo), start) ? read(hash) : Promise.reject(new Error('Killed.')),
  );
  await expect(owner.call(name, { task })).rejects.toThrow('Killed');
  const halfway = tree(owner.repo);
  await owner.restart();
  await owner.settled(task);
  return halfway;
}

const everyKind = '@RUN rm gone; echo new > edited; mkdir d; echo 1 > d/added; mv moved d/moved';
const files = { gone: 'gone\n', edited: 'old\n', moved: 'moved\n' };

test('a revert or an undo that is cut off is completed by the next owner, in the index too', async () => {
  const owner = await openOwner({ files });
  const state = () => [tree(owner.repo), git(owner.repo, 'status', '--short')];
  const before = state();
  const task = await owner.begin(everyKind, { agent: 'claude' });
  await owner.settled(task);
  await owner.call('task.finish', { task });
  const after = state();

  expect([before[0], after[0]]).not.toContainEqual(await cutOff(owner, task, 'revert'));
  expect(state()).toEqual(before);
  expect((await owner.show(task)).changes).toBeUndefined();
  expect([before[0], after[0]]).not.toContainEqual(await cutOff(owner, task, 'revert.undo'));
  expect(state()).toEqual(after);
});

test('an apply that is cut off is completed by the next owner, and one undo takes all of it back', async () => {
  const owner = await openOwner({ files });
  const before = tree(owner.repo);
  const task = await owner.begin(everyKind, { agent: 'claude', worktree: true });
  const after = tree((await owner.settled(task)).runs[0].directory);

  expect([before, after]).not.toContainEqual(await cutOff(owner, task, 'worktree.apply'));
  expect(tree(owner.repo)).toEqual(after);
  await owner.devam('revert', task, '--undo');
  expect(tree(owner.repo)).toEqual(before);
});

test('a revert of many files tells its progress and lists few of them', async () => {
  const owner = await openOwner();
  const task = await owner.begin('@RUN mkdir gen; cd gen; seq 600 | xargs touch', { agent: 'claude' });
  await owner.settled(task);
  const { stdout, stderr } = await owner.run(['revert', task, '--file', 'gen']);
  expect(stderr).toBe('Rewritten 500 of 600 files\n');
  expect(stdout.split('\n').slice(50, 52)).toEqual([
    'and 550 more',
    expect.stringContaining('Reverted 600 files'),
  ]);
});
