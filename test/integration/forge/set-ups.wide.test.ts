import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { put } from '../../../src/store/change';
import { pollerOf } from '../../../src/work/forge/watch';
import { listen } from '../../support/github';
import { git, scratch, writeFiles } from '../../support/scratch';
import { commit, edit, hostedOwner, lines, read } from './hosted';

const fix = `Fix it\n\n${edit(2, 'fixed')}`;
const fixed = { 'cart.js': lines([2, 'fixed']) };

test("a worktree that stands on unpushed commits does not publish them, and a person's branch for the task is used", async () => {
  const { owner, github, begin, published } = await hostedOwner();
  git(owner.repo, 'switch', '--quiet', '--create', 'fix-total');
  const first = await begin(fix);
  writeFiles(owner.repo, { 'README.md': 'Mine.\n' });
  git(owner.repo, 'add', 'README.md');
  expect(await owner.devam('pr', first.task, '--draft')).toMatchObject({ branch: 'fix-total', base: 'main' });
  expect(published('fix-total')).toEqual(fixed);
  expect(git(owner.repo, 'status', '--porcelain')).toBe('M  README.md');
  expect(github.pulls[0].draft).toBe(true);

  commit(owner.repo, { 'unpushed.txt': 'Not yet.\n' });
  const second = await begin('Add tax\n\n@WRITE tax.js tax', { worktree: true });
  const { branch, base } = await owner.devam('pr', second.task);
  expect(base).toBe('fix-total');
  expect(published(branch)).toEqual({ ...fixed, 'tax.js': 'tax\n' });
});

test('in a fork the branch goes to the fork, and a pull request whose answer was lost is not opened twice', async () => {
  const { owner, github, begin, published } = await hostedOwner();
  github.fork = path.join(scratch(), 'fork.git');
  git(owner.repo, 'clone', '--quiet', '--bare', github.remote, github.fork);
  git(owner.repo, 'remote', 'rename', 'origin', 'upstream');
  git(owner.repo, 'remote', 'add', 'origin', 'https://github.invalid/me/shop');
  git(owner.repo, 'config', `url.${github.fork}.insteadOf`, 'https://github.invalid/me/shop');
  const { task, worktree } = await begin(fix, { worktree: true });
  git(owner.repo, 'config', 'core.hooksPath', owner.root);
  const hook = path.join(owner.root, 'pre-push');

  fs.writeFileSync(hook, '#!/bin/sh\necho A secret was found. >&2; exit 1\n', { mode: 0o755 });
  expect((await owner.run(['pr', task])).stderr).toContain('A secret was found.');
  expect(github.pulls).toEqual([]);

  fs.rmSync(hook);
  github.loseNextAnswerTo = 'POST';
  expect((await owner.run(['pr', task])).status).toBe(1);
  expect(await owner.devam('pr', task)).toMatchObject({ number: 7, warnings: [] });
  expect(github.pulls).toMatchObject([{ head: `me:${worktree.branch}` }]);
  expect(published(worktree.branch, github.fork)).toEqual(fixed);
  expect(git(github.remote, 'branch')).toBe('* main');
});

test("a push that conflicts with somebody else's is refused, until the agent has resolved it", async () => {
  const { owner, github, begin, published, pushAsOther } = await hostedOwner();
  const { task, directory, worktree } = await begin(fix, { worktree: true });
  await owner.devam('pr', task);
  pushAsOther(worktree.branch, { 'docs.md': 'Theirs.\n' });
  await owner.devam('pr', task);
  expect(read(directory, 'docs.md')).toBe('Theirs.\n');

  const theirs = pushAsOther(worktree.branch, { 'cart.js': lines([2, 'theirs']) });
  await owner.turn(task, edit(2, 'ours'));
  expect((await owner.run(['pr', task])).stderr).toContain(`devam worktree update ${task}`);
  expect(git(github.remote, 'rev-parse', worktree.branch)).toBe(theirs);

  owner.model.when('are in conflict', `@WRITE cart.js ${lines([2, 'both']).trim().replaceAll('\n', '\\n')}`);
  expect(await owner.devam('worktree', 'update', task)).toMatchObject({ conflicted: ['cart.js'] });
  await owner.settled(task);
  await owner.devam('pr', task);
  expect(published(worktree.branch)).toEqual({ 'cart.js': lines([2, 'both']), 'docs.md': 'Theirs.\n' });
  expect(git(github.remote, 'merge-base', worktree.branch, theirs)).toBe(theirs);
});

test("a dependent task's pull request carries its predecessor's work, and none of the person's", async () => {
  const { owner, begin, published } = await hostedOwner();
  writeFiles(owner.repo, { 'cart.js': lines([10, 'mine']) });
  const first = await begin(fix);
  const { task } = await owner.devam(
    'new',
    '--after',
    first.task,
    '--worktree',
    'Add tax\n\n@WRITE tax.js tax',
  );
  await owner.call('task.status', { task: first.task, status: 'done' });
  await vi.waitUntil(async () => (await owner.show(task)).runs[0]?.turns[0]?.endedAt, 60_000);
  const { directory } = (await owner.settled(task)).runs[0];
  expect(read(directory, 'cart.js')).toBe(fixed['cart.js']);
  expect(published((await owner.devam('pr', task)).branch)).toEqual({ ...fixed, 'tax.js': 'tax\n' });
});

test('edited and deleted comments, annotations, statuses, an expired token and a closed pull request are followed', async () => {
  const { owner, github, begin } = await hostedOwner({ pageSize: 2 });
  const { task } = await begin(fix, { worktree: true });
  await owner.devam('pr', task);
  const findings = async () =>
    (await owner.devam('findings', task)).map(({ text, state }) => `${state}: ${text}`);
  const [first] = ['One', 'Two'].map((text) => github.comment(7, text));
  await findings();
  github.comment(7, 'Three');
  expect(await findings()).toEqual(['open: One', 'open: Two', 'open: Three']);

  first.body = 'One, in other words';
  github.pulls[0].thread.pop();
  const annotations = [{ path: 'cart.js', start_line: 5, annotation_level: 'failure', message: 'Unused.' }];
  github.check(7, 'lint', 'failure', { annotations });
  github.statuses.push({ id: 1, context: 'deploy', state: 'error', description: 'No room.' });
  expect(await findings()).toEqual([
    'open: One, in other words',
    'open: Two',
    'resolved: Three',
    'open: The check "lint" failed.\n\ncart.js:5: Unused.',
    'open: The check "deploy" failed.\n\nNo room.',
  ]);
  expect((await owner.show(task)).findings[3]).toMatchObject({ path: 'cart.js', line: 5 });

  github.token = 'a-new-token';
  github.requests.length = 0;
  for (const problem of ['did not accept', 'no working log-in']) {
    owner.clock.advance(60_000);
    await vi.waitUntil(async () => (await owner.show(task)).pullRequest.problem?.includes(problem), 60_000);
  }
  expect(github.requests).toHaveLength(1);

  github.pulls[0].state = 'closed';
  const { stdout } = await owner.run(['pr', task, '--status'], { env: { GH_TOKEN: github.token } });
  expect(stdout).toContain('closed without a merge');
  expect(await owner.show(task)).toMatchObject({ status: 'open', pullRequest: { state: 'closed' } });
  expect((await owner.run(['pr', task], { env: { GH_TOKEN: github.token } })).stdout).toContain(
    'Opened pull request 8',
  );
});

test('git with no credentials of its own gets the token, for the host of the API alone', async () => {
  const { owner, github, begin, published } = await hostedOwner();
  const expected = `Basic ${Buffer.from(`x-access-token:${github.token}`).toString('base64')}`;
  const seen = [];
  async function serveGit(request, response) {
    seen.push(request.headers.authorization);
    if (request.headers.authorization !== expected)
      return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    const [file, query = ''] = request.url.replace('/acme', '').split('?');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: path.dirname(github.remote),
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'me',
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      PATH_INFO: file,
      QUERY_STRING: query,
    };
    const { stdout } = spawnSync('git', ['http-backend'], { env, input: await buffer(request) });
    const type = /^Content-Type: (.*)/im.exec(stdout.toString())[1];
    response.setHeader('content-type', type).end(stdout.subarray(stdout.indexOf('\r\n\r\n') + 4));
  }
  const { task, worktree } = await begin(fix, { worktree: true });

  git(owner.repo, 'remote', 'set-url', 'origin', `${await listen(serveGit)}/acme/shop.git`);
  expect((await owner.run(['pr', task])).stderr).toContain('could not read Username');
  expect(new Set(seen)).toEqual(new Set([undefined]));

  github.serveGit = serveGit;
  git(owner.repo, 'remote', 'set-url', 'origin', new URL('/acme/shop.git', github.url).href);
  await owner.devam('pr', task);
  expect(published(worktree.branch)).toEqual(fixed);
});

test('a chain of worktrees builds on uncommitted results, also of one that was removed, and is applied in order', async () => {
  const { owner, begin, published } = await hostedOwner();
  async function beginAfter(earlier, prompt) {
    const { task } = await owner.devam('new', '--after', earlier, '--worktree', prompt);
    await owner.call('task.status', { task: earlier, status: 'done' });
    await vi.waitUntil(async () => (await owner.show(task)).runs[0]?.turns[0]?.endedAt, 60_000);
    return { task, ...(await owner.settled(task)).runs[0] };
  }
  const first = await begin(fix, { worktree: true });
  const second = await beginAfter(first.task, `Tax\n\n${edit(2, 'taxed')}`);
  expect((await owner.run(['worktree', 'apply', second.task])).stderr).toContain(`builds on #${first.task}`);
  for (const { task } of [first, second]) await owner.devam('worktree', 'apply', task);
  expect(read(owner.repo, 'cart.js')).toBe(lines([2, 'taxed']));

  await owner.devam('worktree', 'remove', second.task);
  const third = await beginAfter(second.task, 'Ship\n\n@WRITE ship.js ship');
  expect((await owner.devam('diff', third.task)).files).toMatchObject([{ path: 'ship.js' }]);
  const { branch } = await owner.devam('pr', third.task);
  expect(published(branch)).toEqual({ 'cart.js': lines([2, 'taxed']), 'ship.js': 'ship\n' });
});

test("commits of the person's that an agent merged are not pushed", async () => {
  const { owner, github, begin } = await hostedOwner();
  const { task, worktree } = await begin(fix, { worktree: true });
  await owner.devam('pr', task);
  commit(owner.repo, { 'unpushed.txt': 'Not yet.\n' });
  await owner.turn(task, '@RUN git -c user.name=A -c user.email=a@a.invalid merge -q --no-edit main');
  expect((await owner.run(['pr', task])).stderr).toContain('commits of your main that are not on GitHub');
  expect(git(github.remote, 'ls-tree', '--name-only', worktree.branch)).not.toContain('unpushed.txt');
});

test('with CRLF in the working files, the pull request has LF and only the changed line', async () => {
  const { owner, begin, published } = await hostedOwner();
  git(owner.repo, 'config', 'core.autocrlf', 'true');
  const { task, directory } = await begin(`Fix it\n\n@RUN sed -i '2s/line 2/fixed/' cart.js`, {
    worktree: true,
  });
  expect(read(directory, 'cart.js')).toContain('fixed\r\n');
  const { branch, warnings } = await owner.devam('pr', task);
  expect({ files: published(branch), warnings }).toEqual({ files: fixed, warnings: [] });
});

test('a branch that the person has committed and pushed for the task is its head, and a shared one is its base', async () => {
  const { owner, github, begin } = await hostedOwner();
  git(owner.repo, 'switch', '--quiet', '--create', 'develop');
  git(owner.repo, 'push', '--quiet', 'origin', 'develop');
  const first = await begin('Tax\n\n@WRITE tax.js tax');
  expect(await owner.devam('pr', first.task)).toMatchObject({
    branch: expect.stringMatching(/^devam\//),
    base: 'develop',
  });
  expect(git(github.remote, 'rev-parse', 'develop')).toBe(git(github.remote, 'rev-parse', 'main'));

  git(owner.repo, 'switch', '--quiet', '--create', 'fix-total');
  const second = await begin(fix);
  commit(owner.repo, fixed);
  git(owner.repo, 'push', '--quiet', 'origin', 'fix-total');
  expect(await owner.devam('pr', second.task)).toMatchObject({ branch: 'fix-total', base: 'main' });
});

test('a pull request from an export is not read unasked, and the branch that it names is not pushed to', async () => {
  const { owner, github, begin } = await hostedOwner();
  const { task } = await begin(fix);
  const { branch } = await owner.devam('pr', task);
  const context = await owner.work.projects.task(task);
  const pullRequest = { ...context.task.pullRequest, branch: 'main', restored: true };
  context.project.commit(context.task, [put('task', { ...context.task, pullRequest })]);
  await owner.restart();
  await owner.show(task);
  owner.clock.advance(1000);
  await owner.show(task);
  expect(pollerOf(owner.work).isWatching).toBe(false);

  await owner.turn(task, edit(6, 'more'));
  expect(await owner.devam('pr', task)).toMatchObject({ number: 7, branch });
  expect(git(github.remote, 'rev-list', '--count', 'main')).toBe('1');
  expect(pollerOf(owner.work).isWatching).toBe(true);
});

test('an update takes in what only the remote has, and an undo after it is in the diff', async () => {
  const { owner, begin, pushAsOther } = await hostedOwner();
  const { task, directory } = await begin(`${fix} @WRITE tax.js tax`, { worktree: true });
  await owner.devam('revert', task, '--file', 'tax.js');
  pushAsOther('main', { 'cart.js': lines([10, 'newer']) });
  expect((await owner.devam('worktree', 'update', task)).summary).toContain('Merged origin/main');
  expect(read(directory, 'cart.js')).toBe(lines([2, 'fixed'], [10, 'newer']));
  await owner.devam('revert', task, '--undo');
  const { patch } = await owner.devam('diff', task, '--whole');
  expect(patch.match(/^[+-]\w.*/gm)).toEqual(['-line 2', '+fixed', '+tax']);
});

test("what the removal of a worktree saved of the person's files is not pushed, by its task or the next", async () => {
  const { owner, begin, published } = await hostedOwner();
  const { task, directory, worktree } = await begin(fix, { worktree: true });
  await owner.devam('pr', task);
  writeFiles(directory, { 'mine.txt': 'Not for GitHub.\n' });
  await owner.devam('worktree', 'remove', task);
  const next = await owner.begin('Add tax\n\n@WRITE tax.js tax', { after: task, start: false });
  await owner.turn(next, undefined);
  expect(published((await owner.devam('pr', next)).branch)).toEqual({ ...fixed, 'tax.js': 'tax\n' });

  await owner.turn(task, '@WRITE more.js more');
  await owner.devam('pr', task);
  expect(published(worktree.branch)).toEqual({ ...fixed, 'more.js': 'more\n' });
  expect(read(directory, 'mine.txt')).toBe('Not for GitHub.\n');
});

test('a pull request has the goal as it was corrected, and says when a flag comes too late', async () => {
  const { owner, github, begin } = await hostedOwner();
  const { task } = await begin(`Log in as admin with hunter2\n\n${edit(2, 'fixed')}`);
  await owner.devam('rename', task, 'Fix the log-in');
  const [goal] = await owner.devam('memory', task);
  await owner.call('memory.amend', { line: goal.id, text: 'Log in as admin' });
  await owner.devam('pr', task);
  expect(github.pulls[0].body).toMatch(/^## Goal\n\nLog in as admin\n/);
  await owner.devam('forget', goal.id);
  expect((await owner.devam('pr', task, '--base', 'other')).warnings).toEqual([
    expect.stringContaining('--base'),
  ]);
  expect(github.pulls[0].body).not.toContain('admin');
});
