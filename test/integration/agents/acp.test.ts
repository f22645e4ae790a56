import fs from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { mergeItems } from '../../../src/contract/operations/conversation';
import { openOwner } from '../../support/owner';
import { scratch } from '../../support/scratch';
import { until } from '../../support/until';

/** An owner whose agent `mine` is `support/acp-agent.mjs`. */
async function withAgent() {
  const state = scratch();
  const program = path.join(__dirname, '../../support/acp-agent.mjs');
  const agent = {
    id: 'mine',
    name: 'Mine',
    protocol: 'acp',
    command: process.execPath,
    arguments: [program],
  };
  const owner = await openOwner({
    settings: { defaultAgent: 'mine', customAgents: [agent, { ...agent, id: 'reader', readOnly: ['--ro'] }] },
    extraEnvironment: { ACP_STATE: state },
  });
  const received = () =>
    fs
      .readFileSync(path.join(state, 'requests.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return {
    owner,
    program,
    received,
    prompts: () => received().flatMap(({ params }) => (params?.prompt ? [params.prompt] : [])),
    set: (name) => fs.writeFileSync(path.join(state, name), ''),
    unset: (name) => fs.rmSync(path.join(state, name)),
    asked: () => until(async () => (await owner.call('approval.list'))[0]),
    entries: async (task) =>
      (await owner.call('conversation.read', { task, run: 1 })).items.map(({ entry }) => entry),
  };
}

const lastTurn = (record) => record.runs.at(-1).turns.at(-1);
const update = (sessionUpdate, fields) => `@UPDATE ${JSON.stringify({ sessionUpdate, ...fields })}`;

test('a conversation streams, goes on with no owner, and reads the same once the session is over', async () => {
  const { owner, set, asked, entries } = await withAgent();
  const plan = update('plan', {
    entries: [{ content: 'Write it', status: 'in_progress', priority: 'high' }],
  });
  const script = `add a cart\n@SAY Let me\n@HOLD a\n@SAY  see.\n@HOLD b\n${plan}\n@WRITE cart.js\n@SAY Added.`;
  const task = await owner.begin(script);
  const named = { task, run: 1 };
  let { items, cursor } = await owner.call('conversation.read', named);
  const follow = async (isThere) => {
    let next;
    while (!items.some(({ entry }) => isThere(entry))) {
      next = await owner.call('conversation.next', { ...named, cursor });
      [items, cursor] = [mergeItems(items, next.items), next.cursor];
    }
    return next?.items.map(({ entry }) => entry);
  };

  await follow(({ text }) => text === 'Let me');
  await follow(({ type }) => type === 'message');
  set('a');
  expect(await follow(({ text }) => text === 'Let me see.')).toEqual([
    { type: 'text', text: ' see.', from: 6 },
  ]);

  await owner.stop();
  set('b');
  await owner.start();
  const approval = await asked();
  expect(approval.ask).toMatchObject({ kind: 'files', preview: expect.stringContaining('+one') });
  await owner.call('approval.answer', { approval: approval.id, answer: { decision: 'allow' } });
  await follow(({ type }) => type === 'end');

  await owner.call('run.stop', { task });
  expect(await entries(task)).toEqual(items.map(({ entry }) => entry));
  expect(await entries(task)).toMatchObject([
    { type: 'message', text: script },
    { type: 'text', text: 'Let me see.' },
    { type: 'plan', steps: [{ text: 'Write it', state: 'doing' }] },
    {
      type: 'tool',
      status: 'completed',
      diffs: [{ path: 'cart.js', added: 1, hunks: [{ lines: ['+one'] }] }],
    },
    { type: 'approval', approval: approval.id },
    { type: 'text', text: 'Added.' },
    { type: 'end', state: 'completed', fileCount: 1, usage: { input: 100, cached: 10, output: 20 } },
  ]);
  expect(lastTurn(await owner.show(task)).answer).toBe('Added.');

  const other = await openOwner();
  const exported = path.join(owner.root, 'export.json');
  await owner.devam('export', '--output', exported);
  await other.devam('restore', exported);
  const restored = await other.call('conversation.read', named);
  expect(restored.items).toEqual(items);

  const calls = Array.from({ length: 250 }, (_, at) =>
    update('tool_call', { toolCallId: `${at}`, title: `Read ${at}`, kind: 'read', status: 'completed' }),
  );
  expect(await owner.call('run.continue', { task, text: calls.join('\n') })).toMatchObject({ way: 'resume' });
  await owner.settled(task);
  const latest = await owner.call('conversation.read', named);
  const earlier = await owner.call('conversation.read', { ...named, before: latest.items[0] });
  expect([latest, earlier].map((page) => [page.items.length, page.hasEarlier])).toEqual([
    [200, true],
    [59, false],
  ]);
  expect(JSON.stringify([latest, earlier])).not.toContain('Replayed');
});

test("approvals have the agent's own choices, a reason reaches it, and a reviewer is refused everything", async () => {
  const { owner, received, prompts, asked } = await withAgent();
  const chosen = () =>
    received()
      .flatMap(({ result }) => result?.outcome ?? [])
      .map(({ optionId }) => optionId);
  const task = await owner.begin('@RUN touch a\n@VAGUE Run a command\n@RUN touch b\n@RUN touch b');
  const first = await asked();
  expect(first.ask).toMatchObject({
    command: 'touch a',
    choices: [{ label: 'Yes' }, { label: 'Yes, from now on' }, { label: 'No' }],
  });
  await owner.devam('approve', first.id, '--choice', first.ask.choices[1].id);
  const vague = await asked();
  expect(vague.ask).toMatchObject({ kind: 'tool', tool: 'Run a command' });
  expect(vague.ask.always).toBeUndefined();
  await owner.devam('deny', vague.id);
  await owner.devam('approve', (await asked()).id, '--always');
  await until(async () => lastTurn(await owner.show(task)).state === 'completed');
  expect(chosen()).toEqual(['always', 'no', 'yes', 'yes']);

  await owner.call('run.continue', { task, text: '@RUN touch c\n@HOLD never' });
  await owner.devam('deny', (await asked()).id, '--reason', 'use git for that');
  expect((await owner.settled(task)).runs[0].turns).toMatchObject([{}, { state: 'completed', files: [] }]);
  expect(prompts().at(-1)[0].text).toContain('use git for that');

  await owner.call('run.continue', { task, text: '@RUN touch d' });
  await asked();
  await owner.call('run.interrupt', { task });
  await until(async () => lastTurn(await owner.show(task)).state === 'interrupted');
  expect((await owner.show(task)).approvals.at(-1).state).toBe('expired');

  const review = { task, relation: 'review', text: '@WRITE e\n@RUN touch f\n@SAY No findings.' };
  await expect(owner.call('run.follow', { ...review, agent: 'mine' })).rejects.toMatchObject({
    code: 'refused',
  });
  await owner.call('run.follow', { ...review, agent: 'reader' });
  expect(lastTurn(await owner.settled(task)).answer).toBe('No findings.');
  expect(fs.readdirSync(owner.repo).filter((name) => name.length === 1)).toEqual(['a', 'b']);
});

test('a message that is sent now waits for a tool call, joins the turn, and is kept if the agent will not stop', async () => {
  const { owner, set, received, prompts, entries } = await withAgent();
  const call = (status) => update('tool_call', { toolCallId: 'build', title: 'Build', status });
  const cancellations = () => received().filter(({ method }) => method === 'session/cancel').length;
  const task = await owner.begin(
    `${call('in_progress')}\n@HOLD built\n${call('completed')}\n@SAY Red.\n@HOLD never`,
  );
  await until(async () => (await entries(task)).at(-1)?.status === 'running');
  await owner.call('run.continue', { task, text: '@SAY Blue.', now: true });
  set('built');
  await until(() => prompts().length === 2);
  expect((await owner.settled(task)).runs[0].turns).toMatchObject([{ state: 'completed', answer: 'Blue.' }]);
  expect((await entries(task)).slice(2)).toMatchObject([
    { status: 'completed' },
    { text: 'Red.' },
    { type: 'notice' },
    { text: 'Blue.' },
    { type: 'end' },
  ]);

  await owner.call('run.continue', { task, text: '@SAY Thinking\n@HANG' });
  await until(() => prompts().length === 3);
  await owner.call('run.continue', { task, text: 'stop that', now: true });
  await until(() => cancellations() === 2);
  await owner.call('run.stop', { task });
  expect((await owner.show(task)).runs[0].messages).toMatchObject([{ text: 'stop that', state: 'held' }]);
});

test('options, commands, images and the brief after a compaction reach the agent, and text stays text', async () => {
  const { owner, received, prompts } = await withAgent();
  const set = () =>
    received().flatMap(({ params }) => (params?.configId ? `${params.configId}=${params.value}` : []));
  const task = await owner.begin('keep it simple', { options: { model: 'large', mode: 'plan' } });
  await owner.settled(task);
  await owner.call('run.configure', { task, options: { model: null } });
  await owner.turn(task, '/compact');
  expect(set()).toEqual(['brain=large', 'way=plan', 'brain=small', 'way=plan']);
  expect(prompts().at(-1)).toEqual([{ type: 'text', text: '/compact' }]);

  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex').toString('base64');
  await owner.turn(task, '/tmp is full', { attachments: [{ name: 'shot.png', base64: png }] });
  expect(prompts().at(-1)).toMatchObject([
    { text: expect.stringContaining('keep it simple') },
    { text: 'Message: /tmp is full' },
    { type: 'image', mimeType: 'image/png', data: png },
  ]);

  await owner.call('run.configure', { task, options: { mode: 'edits' } });
  expect((await owner.turn(task, 'go on')).runs[0].messages).toMatchObject([
    { text: 'go on', state: 'held', because: expect.stringContaining('among: default, plan') },
  ]);
});

test('noise and unknown messages are named and cost nothing, and a death or a hang loses no message', async () => {
  const { owner, set, unset, entries } = await withAgent();
  const run = async () => (await owner.show(task)).runs[0];
  const task = await owner.begin(
    `@NOISE Loading {1/2}...\n@SAY Hello \n${update('weather', {})}\n@CALL fs/write_text_file\n@SAY  there.`,
  );
  expect((await owner.settled(task)).runs[0]).toMatchObject({
    turns: [{ state: 'completed', answer: 'Hello [-32601] there.' }],
    missing: [/not a message: Loading/, /not know: weather/, /not know: fs\/write_text_file/].map((words) =>
      expect.stringMatching(words),
    ),
  });
  expect((await entries(task)).filter(({ type }) => type === 'notice')).toHaveLength(3);

  expect(lastTurn(await owner.turn(task, '@STOP refusal')).failure.message).toBe(
    'The model refused to go on.',
  );
  expect(lastTurn(await owner.turn(task, '@FAIL 429 Slow down.')).failure.kind).toBe('usage-limit');

  await owner.call('run.continue', { task, text: '@SAY Half way\n@HOLD crash\n@DIE' });
  await owner.call('run.continue', { task, text: 'after the crash' });
  set('crash');
  await until(async () => !(await run()).launch);
  expect(await run()).toMatchObject({
    standing: 'failed',
    detail: expect.stringMatching(/^Mine exited \(3\)[^]*Out of memory/),
    messages: [{ text: 'after the crash', state: 'held' }],
  });
  expect((await entries(task)).slice(-2)).toMatchObject([{ text: 'Half way' }, { state: 'failed' }]);

  await owner.call('run.continue', { task, text: '@SAY Thinking\n@HANG' });
  await until(async () => (await entries(task)).at(-1).text === 'Thinking');
  owner.clock.advance(5 * 60_000);
  await until(async () => (await run()).detail?.includes('said nothing for 5 minutes'));
  await owner.call('run.interrupt', { task });
  owner.clock.advance(15_000);
  await until(async () => (await run()).detail?.includes('did not stop'));

  set('mute');
  const starting = owner.call('run.continue', { task, text: '@SAY Back.' }).catch((error) => error);
  await until(async () => {
    owner.clock.advance(45_000);
    return (await run()).detail?.includes('did not answer "initialize"');
  });
  expect(await starting).toMatchObject({ code: 'launch-failed' });
  unset('mute');
  expect(lastTurn(await owner.turn(task)).answer).toBe('Back.');
});

test('with no log-in the message waits and the way to log in is named; with no loading, the brief is used', async () => {
  const { owner, program, set, unset, prompts } = await withAgent();
  set('logged-out');
  set('no-load');
  await expect(owner.begin('add a cart\n@SAY Added.')).rejects.toThrow(/not logged in to Mine.*Own log-in/);
  expect((await owner.show(1)).runs).toMatchObject([{ conversation: true, logIn: true, queued: 1 }]);
  const named = { task: 1, run: 1 };
  expect(await owner.call('agent.logIn', named)).toMatchObject({ args: [program, '--log-in'] });
  await expect(owner.call('agent.logIn', named, { channel: 'web' })).rejects.toMatchObject({
    code: 'refused',
  });

  unset('logged-out');
  expect(lastTurn(await owner.turn(1)).answer).toBe('Added.');
  await owner.call('run.stop', { task: 1 });
  expect(await owner.call('run.continue', { task: 1, text: 'make it green' })).toMatchObject({
    way: 'brief',
  });
  await owner.settled(1);
  expect(prompts().at(-1).at(-1).text).toMatch(/add a cart[^]*make it green/);
});

test('`devam attach` shows a conversation as lines, sends what is typed, and takes a number for an answer', async () => {
  const { owner, asked } = await withAgent();
  const task = await owner.begin('@SAY One\\n\u001b[2JTwo');
  await owner.settled(task);
  const first = await owner.run(['attach', task], { input: '@WRITE cart.js\n@SAY Added.\n' });
  expect(first.stdout).toContain('One\n\\u{1b}[2JTwo\n— completed');
  expect(first.stdout).toMatch(/│ \+one\n {2}1\. Yes\n/);

  await asked();
  const input = new PassThrough();
  const second = owner.run(['attach', task], { input });
  input.end('1\n');
  expect((await second).stdout).toMatch(
    /✓ Write cart.js\n {2}cart.js \+1 −0\n {2}\+one\nAdded.\n— completed · 1 file/,
  );
});
