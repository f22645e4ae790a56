import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { put } from '../../../src/store/change';
import { openRecord } from '../../support/record';
import { git, writeFiles } from '../../support/scratch';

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
