import { expect, test } from 'vitest';
import { newId } from '../../../src/platform/ids';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';

const minute = 60_000;

/** A task whose first turn waits on the model, with these messages queued behind it. */
async function withQueue(texts, prompt = 'build the cart\n@HOLD first') {
  const owner = await openOwner();
  const task = await owner.begin(prompt);
  await until(() => owner.model.requests.length === 1);
  const ids = [];
  for (const text of texts) ids.push((await owner.call('run.continue', { task, text })).message.id);
  return { owner, task, ids };
}

const unsent = ({ runs }) =>
  runs.flatMap(({ number, messages }) => messages.map(({ state, text }) => `${number} ${state} ${text}`));

test.each([
  ['Interrupt', 'run.interrupt', {}, 1],
  ['Stop', 'run.stop', {}, 1],
  ['Hand Off', 'run.follow', { relation: 'handoff', agent: 'codex' }, 2],
  ['Retry', 'run.follow', { relation: 'retry' }, 2],
  ['Retry in a worktree', 'run.follow', { relation: 'retry', directory: 'fresh' }, 2],
])(
  '%s holds the queue, and a held message goes to the run that has the work',
  async (_, name, input, run) => {
    const { owner, task, ids } = await withQueue(['add a test', 'then the docs']);
    owner.model.when('brief below', '@SAY ready');
    await owner.call(name, { task, ...input });
    const record = await owner.settled(task);
    expect(unsent(record)).toEqual([`${run} held add a test`, `${run} held then the docs`]);
    expect(owner.model.prompts().filter((prompt) => prompt.includes('add a test'))).toEqual([]);
    await owner.call('task.seen', { task });
    expect((await owner.call('overview')).needsYou).toMatchObject([
      { need: { kind: 'held', run, text: '2 messages held, for you to send, edit or drop.' } },
    ]);

    const request = { id: newId(), task, message: ids[1] };
    expect(await owner.call('message.send', request)).toMatchObject({ run });
    await owner.call('message.send', request);
    expect(unsent(await owner.settled(task))).toEqual([`${run} held add a test`]);
    expect(owner.model.prompts().filter((prompt) => prompt.includes('then the docs'))).toEqual([
      'then the docs',
    ]);
    await expect(owner.call('message.send', { task, message: ids[1] })).rejects.toThrow(/sent since/);
  },
);

test('the command line says what is held, and edits, drops and sends it', async () => {
  const { owner, task, ids } = await withQueue(['one', 'two']);
  expect((await owner.run(['done', task])).stderr).toContain('2 messages held');
  await owner.devam('messages', task, '--edit', ids[0], '--text', 'one, but better');
  expect(await owner.devam('messages', task, '--drop', ids[1])).toMatchObject([
    { id: ids[0], state: 'held', text: 'one, but better' },
  ]);
  expect((await owner.run(['messages', task, '--send', ids[1]])).stderr).toContain('was cancelled');
  expect((await owner.run(['messages', task, '--edit', ids[0]])).stderr).toContain('--edit needs --text');

  expect((await owner.run(['messages', task, '--send', ids[0]])).stderr).toContain('is open again');
  await owner.settled(task);
  expect(owner.model.prompts().slice(1)).toEqual(['one, but better']);
});

test.each([
  [500, 'The turn before it failed.', 'No luck'],
  [429, 'The agent hit its usage limit.', 'It has hit its usage limit'],
])('a turn that fails with %s holds the queue, though no owner runs', async (status, because, says) => {
  const { owner, task } = await withQueue(['now commit it'], `@HOLD first\n@FAIL ${status} No luck.`);
  await owner.stop();
  owner.model.release('first');
  await owner.start();
  await until(async () => (await owner.show(task)).runs[0].turns[0].state === 'failed');
  expect(await owner.settled(task)).toMatchObject({
    need: { kind: 'failed', text: expect.stringMatching(new RegExp(`^${says}.* · 1 message held, for you`)) },
    runs: [{ held: 1, messages: [{ state: 'held', because }] }],
  });
  expect(owner.model.requests).toHaveLength(1);
});

test('the idle stop waits until a usage limit has reset', async () => {
  const owner = await openOwner();
  const [limited, resting] = [await owner.begin('@FAIL 429'), await owner.begin('hello')];
  await Promise.all([owner.settled(limited), owner.settled(resting)]);
  const isLive = async (task) => (await owner.show(task)).runs[0].launch !== undefined;

  await owner.clock.advance(119 * minute);
  await until(async () => !(await isLive(resting)));
  expect(await isLive(limited)).toBe(true);
  await owner.clock.advance(2 * minute);
  // The reset starts a turn, and the half hour counts from its end.
  await until(async () => (await owner.show(limited)).runs[0].turns[1]?.state === 'completed');
  await owner.settled(limited);
  expect(await isLive(limited)).toBe(true);
  await owner.clock.advance(31 * minute);
  await until(async () => !(await isLive(limited)));
});

test('a message that a hook refuses is held with the reason, and so is what waits behind it', async () => {
  const { owner, task, ids } = await withQueue(['use the key sk-123', 'then deploy']);
  const window = await owner.connect();
  const unblock = owner.model.block('sk-123', 'No secrets in prompts.');
  owner.model.release('first');
  expect((await owner.settled(task)).runs[0].messages).toMatchObject([
    { id: ids[0], state: 'held', because: 'No secrets in prompts.' },
    { id: ids[1], state: 'held', because: 'The message before it was refused.' },
  ]);
  await until(() => window.events.some(({ notice }) => notice?.text.includes('No secrets in prompts.')));

  unblock();
  await owner.call('message.send', { task, message: ids[0], text: 'use the key in .env' });
  await owner.settled(task);
  expect(owner.model.prompts().slice(1)).toEqual(['use the key in .env']);
});

test('a run that was handed off comes back only when asked, and then alone', async () => {
  const owner = await openOwner();
  const task = await owner.begin('build the cart', { agent: 'claude' });
  await owner.settled(task);
  await owner.call('run.follow', { task, relation: 'handoff', agent: 'codex' });
  const live = async () => (await owner.settled(task)).runs.map(({ launch }) => launch !== undefined);

  await expect(owner.call('run.continue', { task, run: 1 })).rejects.toMatchObject({ code: 'replaced' });
  const asked = await owner.call('words.say', { text: 'tell claude to add a test' });
  expect(asked).toMatchObject({ action: 'ask' });
  expect(asked.choices[0].detail).toBe('stops Codex, which took over');
  expect(await live()).toEqual([false, true]);

  await owner.call('words.act', { intent: asked.choices[0].intent });
  expect(await live()).toEqual([true, false]);
  expect(await owner.call('words.say', { text: 'and the docs' })).toMatchObject({ run: 1 });
});

test('words that are typed while a question waits answer it, once, and never allow a command', async () => {
  const owner = await openOwner();
  const questions = [{ question: 'Which store?', options: [{ label: 'Redis' }, { label: 'Postgres' }] }];
  const task = await owner.begin(`@TOOL AskUserQuestion ${JSON.stringify({ questions })}\n@ASK touch made`);
  const waiting = (kind) =>
    until(async () => (await owner.call('approval.list')).some(({ ask }) => ask.kind === kind));
  await waiting('questions');

  const request = { id: newId(), text: 'sqlite, in memory' };
  expect((await owner.call('words.read', request)).choices[0].label).toMatch(/^Answer Claude Code/);
  expect((await owner.call('words.say', request)).summary).toMatch(/^Answered the question/);
  await waiting('command');
  await owner.call('words.say', request);
  await owner.call('words.say', { text: 'yes' });
  const record = await owner.show(task);
  expect(record.approvals).toMatchObject([
    { state: 'resolved', answered: { answer: { choices: [['sqlite, in memory']] } } },
    { state: 'pending' },
  ]);
  expect(unsent(record)).toEqual(['1 queued yes']);
});

test('a task that began with no prompt takes its goal and title from its first message', async () => {
  const owner = await openOwner();
  const task = await owner.begin(undefined);
  await owner.turn(task, 'Build the cart');
  const record = await owner.turn(task, 'Add a test');
  expect(record).toMatchObject({ goal: 'Build the cart', title: 'Build the cart' });
});
