import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { newId } from '../../../src/platform/ids';
import { openOwner } from '../../support/owner';
import { repository } from '../../support/scratch';
import { until } from '../../support/until';

/** Two tasks at rest. The focus is on the second. */
async function twoTasks() {
  const owner = await openOwner();
  const billing = await owner.begin('Billing migration');
  const login = await owner.begin('Login redirect loop');
  await Promise.all([owner.settled(billing), owner.settled(login)]);
  const say = (text, more = {}) => owner.call('words.say', { text, ...more });
  const take = (result, label) =>
    owner.call('words.act', { intent: result.offers.find((offer) => offer.label === label).intent });
  const statusOf = async (task) => (await owner.show(task)).status;
  return { owner, billing, login, say, take, statusOf };
}

test('steps are done in order and once, and Undo takes them all back', async () => {
  const { owner, billing, login, say, take, statusOf } = await twoTasks();
  const request = { id: newId() };
  const result = await say('close this task and go back to billing', request);
  await say('close this task and go back to billing', request);
  expect([await statusOf(login), await statusOf(billing)]).toEqual(['done', 'open']);
  expect((await owner.call('overview')).focus.task.number).toBe(billing);

  await take(result, 'Undo');
  expect(await statusOf(login)).toBe('open');
  expect((await owner.call('overview')).focus.task.number).toBe(login);
});

test('a step after an instruction waits for its turn to end well, can be cancelled, and survives a restart', async () => {
  const { owner, login, say, take, statusOf } = await twoTasks();
  owner.model.when('run the tests', '@FAIL 500');
  const failing = await say('run the tests then mark this done');
  expect(failing.summary).toContain('When that turn has ended well: Mark #2 Login redirect loop done.');
  await owner.settled(login);
  expect(await owner.call('words.pending')).toMatchObject([{ task: login }]);
  await take(failing, 'Cancel the next step');
  expect([await owner.call('words.pending'), await statusOf(login)]).toEqual([[], 'open']);

  owner.model.when('run the tests', '@HOLD tests');
  await say('run the tests then mark this done');
  await until(() => owner.model.requests.length === 4);
  await owner.stop();
  owner.model.release('tests');
  await owner.start();
  await until(async () => (await statusOf(login)) === 'done');
  expect(owner.model.prompts().slice(2)).toEqual(['run the tests', 'run the tests']);
});

test('"review it, then fix what it finds" sends the findings that the review made', async () => {
  const { owner, login, say } = await twoTasks();
  owner.model.when('a.js', '@WRITE a.js one');
  await owner.turn(login, 'write a.js');
  owner.model.when('Review the changes', '@SAY - [high] a.js:1 it can be null');
  await say('review this with codex then fix whatever it finds');
  await until(() => owner.model.prompts().at(-1).endsWith('fix whatever it finds'));
  expect(owner.model.requests.at(-1)).toMatchObject({
    agent: 'claude',
    prompt: expect.stringContaining('it can be null'),
  });
});

test('a queued message that went to the wrong task just moves', async () => {
  const { owner, billing, login, say } = await twoTasks();
  await owner.call('run.continue', { task: login, text: '@HOLD busy' });
  await until(() => owner.model.requests.length === 3);
  await say('skip tenant 42');
  expect(await say('wrong task, I meant billing')).toMatchObject({ action: 'redirect', task: billing });
  owner.model.release('busy');
  expect((await owner.settled(login)).runs[0].turns).toMatchObject([{}, { state: 'completed' }]);
  expect((await owner.settled(billing)).runs[0].turns[1].messages).toMatchObject([
    { text: 'skip tenant 42' },
  ]);
});

test('a delivered one is interrupted, disregarded and forgotten, and its changes are offered for revert', async () => {
  const { owner, billing, login, say, take } = await twoTasks();
  const stray = path.join(owner.repo, 'stray.txt');
  owner.model.when('skip tenant', '@WRITE stray.txt x\n@HOLD never');
  await say('skip tenant 42');
  await until(() => fs.existsSync(stray));
  owner.model.when('skip tenant', '@SAY OK');

  const moved = await say('oops that was meant for the billing one');
  const { turns } = (await owner.settled(login)).runs[0];
  expect(turns.map(({ state }) => state)).toEqual(['completed', 'interrupted', 'completed']);
  expect(owner.model.prompts()).toContainEqual(expect.stringMatching(/Disregard it[^]*> skip tenant 42/));
  expect(await owner.call('task.brief', { task: login })).not.toContain('tenant');
  await owner.settled(billing);
  expect(await owner.call('task.brief', { task: billing })).toContain('skip tenant 42');

  await take(moved, 'Revert that turn');
  expect(fs.existsSync(stray)).toBe(false);
});

test('words start a rival, or a task in another project with their options, and say what is running', async () => {
  const { owner, login, say, take, statusOf } = await twoTasks();
  owner.model.when('your own way', '@HOLD never');
  const rival = await say('try the same thing with codex in parallel');
  expect(rival).toMatchObject({ action: 'rival', task: login, run: 2, agent: 'codex' });
  const status = await say('what needs me');
  expect(status.action).toBe('status');
  expect(status.recall.text).toContain('Working\n- #2 Login redirect loop · shop · Codex');
  await take(rival, 'Undo');
  expect(await owner.show(login)).toMatchObject({ currentRun: 1, runs: [{}, { launch: undefined }] });

  await owner.addProject(repository(undefined, path.join(owner.root, 'api')));
  const { task } = await say('new task in api, codex, worktree, plan first: bump eslint');
  expect(await owner.settled(task)).toMatchObject({
    goal: 'bump eslint',
    project: { name: 'api' },
    runs: [{ agent: 'codex', worktree: {}, options: { mode: 'plan' } }],
  });
  expect(await owner.call('words.undo')).toMatchObject({ action: 'undo', text: 'bump eslint' });
  expect(await statusOf(task)).toBe('archived');
});

test('a step follows a new task, and words choose the agent and options of one that was written down', async () => {
  const { owner, say } = await twoTasks();
  const { task } = await say('new task: add a footer, then have codex review it');
  await until(async () => (await owner.show(task)).runs.length === 2);
  expect(await owner.settled(task)).toMatchObject({
    goal: 'add a footer',
    runs: [{ role: 'work' }, { role: 'review', agent: 'codex' }],
  });

  const wishlist = await owner.begin('Wishlist', { start: false });
  await say('start the wishlist with codex, plan first');
  expect((await owner.settled(wishlist)).runs).toMatchObject([{ agent: 'codex', options: { mode: 'plan' } }]);
});
