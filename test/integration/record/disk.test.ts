import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { hashOf } from '../../../src/changes/contents';
import { openOwner } from '../../support/owner';
import { git } from '../../support/scratch';
import { filesUnder } from '../../support/store/samples';
import { until } from '../../support/until';
import { commit, edit, hostedOwner, lines } from '../forge/hosted';

test('doctor shows what each kind of file takes, after removing what nothing refers to', async () => {
  const owner = await openOwner();
  await owner.settled(await owner.begin('@WRITE a.txt kept'));
  const { contents } = await owner.work.projects.open(owner.project);
  const stray = await contents.write(Buffer.alloc(3_000_000, 'x'));
  const [abandoned, starting] = ['abandoned', 'starting'].map((id) => path.join(owner.home.keepers, id));
  for (const folder of [abandoned, starting]) fs.mkdirSync(folder);
  fs.utimesSync(abandoned, 1, 1);
  fs.mkdirSync(owner.home.runtimes, { recursive: true });
  fs.writeFileSync(path.join(owner.home.runtimes, 'copy'), Buffer.alloc(1_500_000));

  const lines = await owner.devam('doctor');
  expect(lines.find(({ name }) => name === 'OpenCode').detail).toBe('not found (npm install -g opencode-ai)');
  const bytes = Object.fromEntries(lines.flatMap((line) => (line.disk ? [[line.disk, line.bytes]] : [])));
  expect(Object.keys(bytes)).toEqual(['stores', 'checkpoints', 'backups', 'spools', 'runtimes']);
  expect(Math.min(...Object.values(bytes))).toBeGreaterThan(0);
  expect(bytes.runtimes).toBeGreaterThanOrEqual(1_500_000);
  expect(lines.find(({ agent }) => agent?.id === 'claude').agent).toMatchObject({ resumes: true });
  expect((await owner.run(['doctor'])).stdout).toContain(
    `Keeper copies: ${(bytes.runtimes / 1e6).toFixed(1)} MB`,
  );
  expect([contents.has(stray), fs.existsSync(abandoned), fs.existsSync(starting)]).toEqual([
    false,
    false,
    true,
  ]);
  expect((await owner.run(['diff', 1])).stdout).toContain('+kept');
});

test("once a task's deletion is answered, no file of Devam's holds its words", async () => {
  const owner = await openOwner();
  await owner.settled(await owner.begin('Keep me'));
  await owner.settled(
    await owner.begin('Rotate the hunter2 key @WRITE key.txt hunter2 @SAY hunter2 is rotated'),
  );
  await owner.call('task.notes', { task: 2, notes: 'It was hunter2' });
  await owner.call('tidy.undo', await owner.call('tidy.merge', { task: 2, into: 1 }));
  await (await owner.work.projects.open(owner.project)).store.snapshot();
  await owner.call('run.stop', { task: 1 });
  fs.rmSync(path.join(owner.repo, 'key.txt'));
  const holders = () =>
    Object.entries(filesUnder(owner.home.root)).flatMap(([name, text]) =>
      text.includes('hunter2') ? name : [],
    );
  expect(holders().length).toBeGreaterThan(3);
  await owner.call('task.delete', { task: 2 });
  expect(holders()).toEqual([]);
});

const attached = (text) => ({ attachments: [{ name: 'a.log', base64: btoa(text) }], start: false });

/** Deletes a task while another is in a slow change that has saved something, and has yet to record it. */
async function deleteBesideABusyTask() {
  const owner = await openOwner();
  const doomed = await owner.begin('Read this', attached('hunter2'));
  const busy = await owner.begin('Later', { start: false });
  const { contents } = await owner.work.projects.open(owner.project);
  let finish;
  void owner.work.locks.run(busy, () => new Promise((resolve) => (finish = resolve)));
  const saved = await contents.write(Buffer.from('about to be recorded'));
  await owner.devam('delete', doomed, '--yes');
  return { owner, contents, saved, finish, secret: hashOf(Buffer.from('hunter2')) };
}

test('a deletion spares what a busy task has saved, and frees its own files once that task is done', async () => {
  const { contents, saved, finish, secret } = await deleteBesideABusyTask();
  expect(String(await contents.read(saved))).toBe('about to be recorded');
  finish();
  await until(async () => !(await contents.hashes()).has(secret));
});

test("the next owner frees a deleted task's files, if this one could not", async () => {
  const { owner, contents, secret } = await deleteBesideABusyTask();
  await owner.restart();
  await until(async () => !(await contents.hashes()).has(secret));
});

/** Deletes a task, which sweeps, just after the next contents are saved. */
async function sweepAfterNextSave(owner) {
  const task = await owner.begin('To delete', { start: false });
  const { contents } = await owner.work.projects.open(owner.project);
  const write = contents.write.bind(contents);
  vi.spyOn(contents, 'write').mockImplementationOnce(async (bytes) => {
    const hash = await write(bytes);
    await owner.call('task.delete', { task });
    return hash;
  });
  return contents;
}

test("a sweep spares a new task's attachment before the task is recorded", async () => {
  const owner = await openOwner();
  await sweepAfterNextSave(owner);
  await owner.turn(await owner.begin('Read this', attached('the trace')), 'Go on');
  const file = owner.model.requests[0].parts.find((part) => part.path);
  expect(fs.readFileSync(file.path, 'utf8')).toBe('the trace');
});

test("a sweep spares the file that a pull request's comment is about, before the finding is recorded", async () => {
  const { owner, github, begin } = await hostedOwner();
  const { task, directory } = await begin(edit(2, 'fixed'), { worktree: true });
  await owner.devam('pr', task);
  commit(directory, { 'cart.js': lines([2, 'Not from any turn.']) });
  git(directory, 'push', '--quiet', 'origin', 'HEAD');
  github.comment(7, 'Name this.', { path: 'cart.js', line: 2 });

  const contents = await sweepAfterNextSave(owner);
  await owner.devam('findings', task);
  const [{ anchor }] = (await owner.show(task)).findings;
  expect(String(await contents.read(anchor))).toContain('Not from any turn.');
});
