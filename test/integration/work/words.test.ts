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
  const gift = await owner.begin('add gift wrap to the cart');
  const login = await owner.begin('fix the login redirect');
  await Promise.all([owner.settled(gift), owner.settled(login)]);
  return { owner, gift, login };
}

test('`say --task` is bound to its task, whatever the words name', async () => {
  const { owner, gift, login } = await twoTasks();
  const say = (text) => owner.devam('say', '--task', login, text);
  expect(await say('close the gift wrap task')).toMatchObject({ action: 'ask' });
  for (const text of ['continue the gift wrap task and add a test', `#${gift} add a test`]) {
    expect(await say(text)).toMatchObject({ action: 'continue', task: login });
    await owner.settled(login);
    expect(owner.model.prompts().at(-1)).toBe(text);
  }

  expect(await say('review it with codex for gift wrap')).toMatchObject({ action: 'review', task: login });
  await owner.settled(login);
  expect(owner.model.prompts().at(-1)).toMatch(/for gift wrap$/);
  expect(await owner.show(gift)).toMatchObject({ status: 'open', runs: [{ turnCount: 1 }] });
});

test('words go to the focus that they were written for, and never to another when it is gone', async () => {
  const { owner, gift, login } = await twoTasks();
  const draft = { text: 'make it red', focus: { task: gift } };
  expect(await owner.call('words.say', draft)).toMatchObject({ task: gift });
  expect(await owner.call('words.say', { ...draft, text: `#${login} make it red` })).toMatchObject({
    task: login,
  });
  await owner.call('task.delete', { task: gift });
  expect(await owner.call('words.say', draft)).toMatchObject({ action: 'ask' });
});

test('a bare follow-up asks before it reopens a task that is done', async () => {
  const { owner, login } = await twoTasks();
  await owner.devam('say', 'mark this as done');
  expect(await owner.devam('say', 'add a dark mode toggle')).toMatchObject({
    action: 'ask',
    summary: `#${login} is closed. Reopen it, or start a new task?`,
    choices: [{ detail: 'reopens the task, resumes its conversation' }, { intent: { action: 'new' } }],
  });
  expect((await owner.show(login)).status).toBe('done');
});

test('a reading names the project when it is another, and shows the text that will be sent', async () => {
  const { owner, gift } = await twoTasks();
  const api = repository(undefined, path.join(owner.root, 'api'));
  await owner.addProject(api);
  const best = async (directory) =>
    (await owner.call('words.read', { text: `#${gift} make it red`, directory })).choices[0];
  expect(await best(api)).toMatchObject({ project: 'shop', sends: 'make it red' });
  expect((await best(owner.repo)).project).toBeUndefined();
  const { stdout } = await owner.run(['say', '--dry-run', 'make it red'], { cwd: api });
  expect(stdout).toMatch(/\(in shop, same session\)\nSends: make it red\n/);
});

test('words that were kept when their agent could not start move the focus when they are sent again', async () => {
  const { owner, gift, login } = await twoTasks();
  await owner.call('run.stop', { task: gift });
  const agent = path.join(owner.environment.HOME, 'bin/claude');
  fs.renameSync(agent, `${agent}.away`);
  const request = { task: gift, text: 'make it red' };
  await expect(owner.call('run.continue', request)).rejects.toThrow('your text are kept');
  await owner.turn(login, 'meanwhile');
  fs.renameSync(`${agent}.away`, agent);

  await owner.call('run.continue', request);
  expect(await owner.devam('say', 'and bold')).toMatchObject({ task: gift });
  await owner.settled(gift);
  expect(owner.model.prompts().slice(-3)).toEqual(['meanwhile', 'make it red', 'and bold']);
});

test('"stop" sends the correction that comes with it, once, and holds a mere remark', async () => {
  const owner = await openOwner();
  owner.model.when('other file', '@HOLD never');
  const task = await owner.begin('@HOLD never');
  await until(() => owner.model.requests.length === 1);

  const correction = { id: newId(), text: 'stop, I meant the other file' };
  expect((await owner.call('words.say', correction)).summary).toMatch(/^Interrupted #1 .* Sent to #1/);
  await until(async () => (await owner.show(task)).runs[0].turns.length === 2);
  await owner.call('words.say', correction);
  expect((await owner.show(task)).runs[0].turns).toMatchObject([
    { state: 'interrupted' },
    { state: 'running' },
  ]);

  expect((await owner.devam('say', 'stop, that deletes the wrong rows')).summary).toContain('1 message held');
  expect((await owner.settled(task)).runs[0].messages).toMatchObject([
    { state: 'held', text: 'that deletes the wrong rows' },
  ]);
  expect(owner.model.prompts().slice(1)).toEqual(['I meant the other file']);
});

test.each(['editor', 'cli', 'web', 'telegram'])(
  '"fix those and add a test" sends the findings from %s',
  async (channel) => {
    const owner = await openOwner();
    const task = await owner.begin('@WRITE a.js one');
    await owner.settled(task);
    await owner.call('findings.add', { task, path: 'a.js', line: 1, text: 'It can be null.' });
    const [{ id }] = await owner.call('findings.list', { task });
    await owner.call('findings.mark', { task, findings: [id], ticked: true });
    await owner.call('words.say', { text: 'fix those and add a test' }, { channel });
    expect((await owner.settled(task)).findings).toMatchObject([{ state: 'sent' }]);
    expect(owner.model.prompts().at(-1)).toMatch(/It can be null\.[^]*fix those and add a test$/);
  },
);

test('the command line says who works, lists few of a turn’s files, and warns of a worktree left behind', async () => {
  const owner = await openOwner();
  const task = await owner.begin('@RUN for n in $(seq 30); do echo $n > f$n; done', { worktree: true });
  await owner.settled(task);
  const shown = (await owner.run(['show', task])).stdout;
  expect(shown.match(/^ +A f\d+/gm)).toHaveLength(20);
  expect(shown).toContain('and 10 more files');

  owner.model.when('Review the changes', '@HOLD never');
  await owner.call('task.seen', { task });
  await owner.call('run.follow', { task, relation: 'review', agent: 'codex' });
  expect((await owner.run(['list'])).stdout).toContain('Codex · reviewing');
  expect((await owner.devam('say', 'mark this as done')).summary).toMatch(/done\. .*worktree/);
});
