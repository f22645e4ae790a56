import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { countOldTasks } from '../../../src/work/changes/totals';
import { changesToReview } from '../../../src/work/changes/changes-to-review';
import { unappliedWarning } from '../../../src/work/changes/task-changes';
import { runNamed } from '../../../src/work/core/run-state';
import { openOwner } from '../../support/owner';
import { git, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';
import { summary } from '../changes/workdir';

const lines = (changes = {}) =>
  Array.from({ length: 40 }, (_, at) => `${changes[at + 1] ?? `line ${at + 1}`}\n`).join('');
const edit = (line, text) => `@RUN sed -i '${line}s/.*/${text}/' a.txt`;
const read = (directory, name) => fs.readFileSync(path.join(directory, name), 'utf8');

const isInTurn = async (owner, task) =>
  (await owner.show(task)).runs.some(({ turns }) => turns.at(-1)?.state === 'running');

async function openTask(script, options = {}) {
  const owner = await openOwner({ files: { 'a.txt': lines() } });
  const task = await owner.begin(`Tidy the list\n\n${script}`, { agent: 'claude', ...options });
  await owner.settled(task);
  return {
    ...owner,
    owner,
    task,
    whole: async () => summary((await owner.call('changes.list', { task, scope: { of: 'task' } })).files),
    counts: async () => (await owner.settled(task)).changes,
    /** Starts another run, and answers with its directory. */
    async follow(relation, next) {
      await owner.call('run.follow', { task, relation, agent: 'codex', text: `Go on\n\n${next}` });
      return (await owner.settled(task)).runs.at(-1).directory;
    },
    async toReview(since = undefined) {
      const held = await owner.work.projects.task(task);
      return summary(await changesToReview(held, runNamed(held, undefined), since));
    },
  };
}

test.each(['handoff', 'retry'])("the task's changes go on through a %s", async (relation) => {
  const { task, follow, whole, counts, run, call, toReview } = await openTask(edit(1, 'one'));
  await follow(relation, '@SAY Nothing to add.');
  expect(await whole()).toEqual(['a.txt +1 -1']);
  expect(await toReview()).toEqual(['a.txt +1 -1']);
  expect(await counts()).toEqual({ fileCount: 1, added: 1, removed: 1 });
  const { recall } = await call('words.say', { text: 'what did I do today' });
  expect(recall.sections.flatMap(({ items }) => items)).toMatchObject([{ task, hasChanges: true }]);
  expect(await run(['diff', task])).toEqual({
    status: 0,
    stdout: '',
    stderr: expect.stringMatching(/run 1 changed 1 file\. `devam diff 1 --whole`/),
  });
  expect((await run(['revert', task])).stdout).toContain('The changes of run 1 are still there');
});

test('a task that was recorded before tasks had counts is counted afterwards', async () => {
  const { task, owner, follow, counts } = await openTask(edit(1, 'one'));
  await follow('handoff', '@WRITE new.txt n');
  const { project } = await owner.work.projects.task(task);
  project.commit(
    undefined,
    project.store.find('run').map((run) => put('run', { ...run, attemptTotals: undefined })),
  );
  countOldTasks(owner.work, project);
  expect(await counts()).toEqual({ fileCount: 2, added: 2, removed: 1 });
});

test("an edit between two turns is in neither the run's diff nor its counts, and the patch still applies", async () => {
  const { task, repo, root, turn, run, counts, devam } = await openTask(edit(10, 'ten'));
  writeFiles(repo, { 'a.txt': lines({ 10: 'ten', 12: 'mine' }) });
  const { runs } = await turn(task, edit(30, 'thirty'));
  expect(runs).toMatchObject([{ added: 2, removed: 2 }]);
  expect(await counts()).toEqual({ fileCount: 1, added: 2, removed: 2 });
  expect(summary((await devam('diff', task)).files)).toEqual(['a.txt +2 -2']);

  const clone = path.join(root, 'clone');
  git(root, 'clone', '--quiet', repo, clone);
  execFileSync('git', ['apply'], { cwd: clone, input: (await run(['diff', task])).stdout });
  expect(read(clone, 'a.txt')).toBe(lines({ 10: 'ten', 30: 'thirty' }));
});

test('a line that the person and then the agent changed again is marked', async () => {
  const { task, repo, turn, whole } = await openTask(edit(10, 'ten'));
  writeFiles(repo, { 'a.txt': lines({ 10: 'mine' }) });
  await turn(task, edit(10, 'again'));
  expect(await whole()).toEqual(['a.txt +1 -1 between-turns']);
});

test("Finish stages the kept rival's work alone, and reverting the loser keeps what both did", async () => {
  const { task, repo, follow, call, whole, run } = await openTask(
    `${edit(1, 'both')} ${edit(20, 'loser')} @WRITE loser.txt lost @SAY The slow way.`,
  );
  await follow('rival', `${edit(1, 'both')} ${edit(30, 'winner')} @WRITE winner.txt won @SAY The fast way.`);
  await call('run.keep', { task, run: 2 });
  const superseded = [{ run: 1, paths: ['a.txt', 'loser.txt'] }];
  expect(await call('worktree.apply', { task })).toMatchObject({ conflicted: [], superseded });
  expect(await whole()).toEqual(['a.txt +2 -2', 'winner.txt new +1 -0']);

  expect(await call('task.finish', { task })).toMatchObject({
    directory: repo,
    staged: ['a.txt', 'winner.txt'],
    superseded,
    commitMessage: expect.stringMatching(/\n\nThe fast way\.$/),
  });
  const winner = lines({ 1: 'both', 30: 'winner' });
  expect(git(repo, 'show', ':a.txt')).toBe(winner.trim());
  expect((await run(['finish', task])).stderr).toContain('Revert run 1');

  await call('revert', { task, run: 1 });
  expect(read(repo, 'a.txt')).toBe(winner);
  expect(git(repo, 'status', '--short')).toBe('M  a.txt\nA  winner.txt');
  expect(await call('task.finish', { task })).toMatchObject({ superseded: [], warnings: [] });
});

test('reverting the loser settles its conflict with the rival that was applied', async () => {
  const { task, repo, follow, call } = await openTask(`${edit(1, 'loser')} ${edit(20, 'loser')}`);
  await follow('rival', edit(1, 'winner'));
  expect(await call('worktree.apply', { task })).toMatchObject({ conflicted: ['a.txt'] });
  await call('revert', { task, run: 1 });
  expect([read(repo, 'a.txt'), git(repo, 'ls-files', '--unmerged')]).toEqual([lines({ 1: 'winner' }), '']);
  expect(await call('task.finish', { task })).toMatchObject({ staged: ['a.txt'], left: [], warnings: [] });
});

test('the attempt that is applied is the one that is finished, and work that is not applied is named', async () => {
  const { task, repo, owner, follow, call, whole, show } = await openTask('@WRITE first.txt 1', {
    worktree: true,
  });
  const unapplied = async () => unappliedWarning(await owner.work.projects.task(task))?.toString();
  const second = await follow('rival', '@WRITE second.txt 2');
  expect(await unapplied()).toContain('run 2 were never applied');

  await call('worktree.apply', { task, run: 1 });
  expect(await unapplied()).toBeUndefined();
  expect(await call('task.finish', { task })).toMatchObject({ directory: repo, staged: ['first.txt'] });
  expect(git(second, 'status', '--short')).toBe('?? second.txt');

  await call('run.continue', { task, text: '@WRITE later.txt 3 @HOLD later' });
  await until(() => isInTurn(owner, task));
  await expect(call('worktree.apply', { task })).rejects.toThrow('is working in');
  owner.model.release('later');
  await owner.settled(task);
  expect(await whole()).toEqual(['first.txt new +1 -0', 'later.txt new +1 -0']);
  expect(await unapplied()).toContain('has changed since it was applied');
  expect((await call('task.finish', { task })).warnings).toEqual([await unapplied()]);

  await call('worktree.remove', { task, run: 2 });
  expect((await show(task)).runs.map((run) => [run.applied, run.worktreeRemoved])).toEqual([
    [true, undefined],
    [undefined, true],
  ]);
  await expect(call('worktree.apply', { task, run: 2 })).rejects.toThrow('was removed');
});

test('reverted work leaves the counts, the review, the commit message and the description', async () => {
  const { task, turn, call, counts, toReview, devam } = await openTask(
    `${edit(1, 'one')} @SAY Renamed the first.`,
  );
  await turn(task, `${edit(20, 'twenty')} @SAY Added a cache.`);
  await turn(task, '@WRITE kept.txt k @WRITE log.txt l @SAY Added logging.');
  await call('revert', { task, turn: 2 });
  await call('revert', { task, path: 'log.txt' });

  expect(await counts()).toEqual({ fileCount: 2, added: 2, removed: 1 });
  expect(await toReview()).toEqual(['a.txt +1 -1', 'kept.txt new +1 -0']);
  const done = '- Renamed the first.\n- Changed kept.txt.';
  expect((await call('task.finish', { task })).commitMessage.split('\n\n')[1]).toBe(done);
  expect((await call('task.describe', { task })).body).toContain(`## What was done\n\n${done}\n\n## 2 files`);
  expect((await devam('diff', task)).notes).toEqual([expect.stringContaining('You have reverted')]);

  await call('revert', { task });
  expect(await counts()).toBeUndefined();
});

test('the commit message and the description cover every turn of a long task', async () => {
  const { task, turn, call, model } = await openTask('@WRITE first.txt 1 @SAY Done.');
  model.when('footer', '@WRITE footer.txt 1 @SAY Done.');
  await turn(task, 'now a grey footer');
  const steps = Array.from({ length: 7 }, (_, at) => `Added step ${at}.`);
  for (const [at, step] of steps.entries())
    await turn(task, `@WRITE f${at} x @SAY ## Summary\\n\\n${step} Tests pass.`);
  const done = ['Changed first.txt.', 'Now a grey footer', ...steps].map((line) => `- ${line}`).join('\n');
  expect((await call('task.finish', { task })).commitMessage.split('\n\n')[1]).toBe(done);
  expect((await call('task.describe', { task })).body).toContain(`## What was done\n\n${done}\n\n`);
});

test("a revert unstages the task's lines and no others, and its undo stages them again", async () => {
  const { task, repo, turn, call } = await openTask(`${edit(1, 'one')} @WRITE new.txt n`);
  await turn(task, edit(20, 'twenty'));
  writeFiles(repo, { 'a.txt': lines({ 1: 'one', 20: 'twenty', 40: 'mine' }) });
  git(repo, 'add', 'a.txt');
  expect(await call('task.finish', { task })).toMatchObject({
    staged: ['new.txt'],
    alreadyStaged: ['a.txt'],
    alsoStaged: ['a.txt'],
  });
  const finished = git(repo, 'ls-files', '--stage');

  await call('revert', { task, turn: 1 });
  expect(git(repo, 'show', ':a.txt')).toBe(lines({ 20: 'twenty', 40: 'mine' }).trim());
  expect(git(repo, 'status', '--short')).toBe('M  a.txt');
  await call('revert.undo', { task });
  expect(git(repo, 'ls-files', '--stage')).toBe(finished);

  git(repo, 'commit', '--quiet', '--message=Done');
  await call('revert', { task });
  expect(git(repo, 'ls-files', '--stage')).toBe(finished);
});

test('Finish says what else the commit will hold, and what was staged already', async () => {
  const { task, repo, run } = await openTask(edit(1, 'one'));
  writeFiles(repo, { 'mine.txt': 'mine\n' });
  git(repo, 'add', 'mine.txt');
  const also = 'The commit will also hold other changes that were staged before, in mine.txt.\n';
  expect((await run(['finish', task])).stderr).toBe(`${also}Staged 1 file in ${repo}.\n`);
  expect((await run(['finish', task])).stderr).toBe(`${also}Already staged: 1 file in ${repo}.\n`);
});

test("a second review is given edits by hand, in the task's files and in others, and nothing older", async () => {
  const { task, repo, owner, turn, toReview } = await openTask(`${edit(1, 'one')} @WRITE seen.txt s`);
  writeFiles(repo, { 'older.txt': 'before the review\n' });
  await turn(task, '@SAY Nothing more.');
  const since = owner.clock.now();
  expect(await toReview(since)).toEqual([]);

  await owner.settled(await owner.begin('Another task\n\n@WRITE other.txt o', { agent: 'claude' }));
  await owner.settled(await owner.begin('Apart\n\n@WRITE test.txt t', { agent: 'claude', worktree: true }));
  writeFiles(repo, { 'a.txt': lines({ 1: 'one', 20: 'by hand' }), 'test.txt': 'by hand\n' });
  await turn(task, edit(30, 'thirty'));
  expect(await toReview(since)).toEqual(['a.txt +2 -2', 'test.txt new +1 -0']);
});

test('the preview of a revert names what it will rewrite and what is in the way, for a run or a folder', async () => {
  const { task, repo, call, devam } = await openTask(
    '@WRITE gen/a 1 @WRITE gen/b 2 @WRITE general 3 @WRITE gone 4',
  );
  fs.rmSync(path.join(repo, 'gone'));
  writeFiles(repo, { general: 'edited since\n' });
  expect(await call('revert.preview', { task })).toMatchObject({
    paths: ['gen/a', 'gen/b'],
    conflicts: [{ path: 'general' }],
  });
  expect(fs.readdirSync(path.join(repo, 'gen'))).toEqual(['a', 'b']);

  expect(summary((await devam('diff', task, '--file', 'gen')).files)).toHaveLength(2);
  expect(await devam('revert', task, '--file', './gen/')).toMatchObject({ paths: ['gen/a', 'gen/b'] });
  expect(fs.readdirSync(repo).sort()).toEqual(['.git', 'a.txt', 'general']);
});

test('the changes of an agent that moved to another worktree are finished and reverted there', async () => {
  const { task, repo, owner, turn, call } = await openTask('@WRITE early.txt 1');
  const { runs } = await turn(
    task,
    '@TOOL EnterWorktree {"name":"w"} @WRITE late.txt 2 @WRITE ../../../../beside.txt 3',
  );
  const moved = runs[0].turns.at(-1).directory;
  expect(String(unappliedWarning(await owner.work.projects.task(task)))).toContain(moved);

  await call('run.continue', { task, text: '@HOLD there' });
  await until(() => isInTurn(owner, task));
  await expect(call('task.finish', { task })).rejects.toThrow(`is working in ${moved}`);
  owner.model.release('there');
  await owner.settled(task);

  expect(await call('changes.list', { task })).toMatchObject({
    directory: moved,
    notes: [expect.stringContaining('beside.txt')],
  });
  expect(await call('task.finish', { task })).toMatchObject({
    directory: moved,
    staged: ['late.txt'],
    warnings: [expect.stringContaining(repo)],
  });
  expect(await call('revert', { task })).toMatchObject({
    paths: ['late.txt'],
    summary: expect.stringContaining(repo),
  });
  expect(await call('revert', { task })).toMatchObject({ paths: ['early.txt'] });
  expect([fs.existsSync(path.join(repo, 'early.txt')), git(moved, 'status', '--short')]).toEqual([false, '']);
});

test('a binary patch applies in a SHA-256 repository', async () => {
  const owner = await openOwner({ registered: false });
  const repo = path.join(owner.root, 'sha256');
  git(owner.root, 'init', '--quiet', '--object-format=sha256', repo);
  writeFiles(repo, { logo: '\0old' });
  git(repo, 'add', 'logo');
  await owner.addProject(repo);
  const task = await owner.begin("Redraw\n\n@RUN printf '\\0new' | tee logo icon", {
    directory: repo,
    agent: 'claude',
  });
  await owner.settled(task);
  const { stdout } = await owner.run(['diff', task], { encoding: 'buffer' });
  execFileSync('git', ['apply', '--reverse'], { cwd: repo, input: stdout });
  expect([read(repo, 'logo'), fs.existsSync(path.join(repo, 'icon'))]).toEqual(['\0old', false]);
});
