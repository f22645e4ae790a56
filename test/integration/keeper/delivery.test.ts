import * as nodePty from 'node-pty';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Checkpoints } from '../../../src/changes/checkpoints';
import { Contents } from '../../../src/changes/contents';
import { keeperFolder } from '../../../src/keeper/folder';
import { keeperHandlers } from '../../../src/keeper/handlers';
import { HostedSession } from '../../../src/keeper/hosted-session';
import { readSpool, Spool } from '../../../src/keeper/spool';
import { SessionTerminal } from '../../../src/keeper/terminal/session-terminal';
import { Turns } from '../../../src/keeper/turns';
import { limits } from '../../../src/model/limits';
import { systemClock } from '../../../src/platform/clock';
import { homeAt, makePrivateDirectory } from '../../../src/platform/paths';
import { endProcessTree, identify } from '../../../src/platform/processes';
import { plainEnvironment } from '../../support/keeper';
import { repository, scratch } from '../../support/scratch';
import { until } from '../../support/until';

/** A keeper's real parts round an adapter that the test plays, to reach orders of events that agents seldom produce. */
async function hosted({ idleMs = 600_000, ...overrides } = {}) {
  const [directory, environment, log] = [repository(), plainEnvironment(), console];
  const folder = keeperFolder(homeAt(scratch()), 'keeper');
  makePrivateDirectory(folder.root);
  const spool = new Spool(folder.spool, log);
  const checkpoints = new Checkpoints({
    directory,
    environment,
    contents: new Contents(path.join(scratch(), 'c')),
  });
  const turns = new Turns({ checkpoints, spool, folder, log });
  const tree = { roots: [], mark: 'no process has this mark' };
  const processes = { adopt: (pid) => tree.roots.push(identify(pid)), end: () => endProcessTree(tree) };
  const session = new HostedSession({
    spool,
    turns,
    terminal: new SessionTerminal(nodePty),
    processes,
    accepts: ['text', 'image'],
    idleMs,
    clock: systemClock,
    log,
  });
  onTestFinished(() => {
    session.end({ reason: 'stopped' });
    return session.ended;
  });

  const events = () => readSpool(folder.spool).map(({ event }) => event);
  const agent = {
    ...keeperHandlers({ session, spool, turns, traits: { name: 'Agent', takesMessages: 'signals' } }),
    session,
    checkpoints,
    folder,
    host: undefined,
    received: [],
    parts: [],
    events,
    story: () => events().map((event) => event.activity ?? event.type),
    become: (activity) => agent.host.signal({ type: 'activity', activity }),
    /** By a signal, since a Ctrl+C is lost if it comes before the program has taken its terminal. */
    crash() {
      process.kill(tree.roots[0].pid, 'SIGKILL');
      return session.ended;
    },
    /** Resolves once all that has happened so far is spooled. */
    settle: () => setImmediate().then(() => spool.unfinishedEvents()),
  };
  const link = {
    command: { file: '/bin/cat', args: [] },
    started: () => agent.become('idle'),
    async send(parts) {
      agent.parts.push(parts);
      agent.received.push({
        text: parts[0].text,
        after: agent.story().filter((word) => word === 'offered').length,
      });
      return { state: 'delivered' };
    },
    ...overrides,
  };
  await session.start(
    async (_, host) => ((agent.host = host), link),
    { directory, environment, options: {} },
    undefined,
  );
  return agent;
}

const ask = { type: 'asked', approvalId: 'a', ask: { kind: 'plan', plan: 'Do it' } };

test('messages go one turn at a time, each once, and the agent is never shown idle in between', async () => {
  const agent = await hosted();
  for (const id of ['one', 'one', 'never', 'two']) agent.send({ id, text: id });
  await until(() => agent.story().includes('delivered'));
  expect(await agent.cancel({ messageId: 'one' })).toBe(false);
  expect(await agent.cancel({ messageId: 'never' })).toBe(true);

  agent.become('working');
  agent.become('idle');
  await agent.settle();
  expect(agent.received).toHaveLength(1);
  await agent.host.endTurn({ state: 'completed', answer: 'x'.repeat(limits.answerLength + 1) });
  await until(() => agent.story().lastIndexOf('delivered') > 5);
  void agent.host.endTurn({ state: 'completed' });
  await until(() => agent.story().at(-1) === 'idle');

  const turn = ['offered', 'turn-started', 'delivered', 'turn-ended'];
  expect(agent.story()).toEqual(['idle', 'working', ...turn, ...turn, 'idle']);
  expect(agent.received).toEqual([
    { text: 'one', after: 1 },
    { text: 'two', after: 2 },
  ]);
  expect(agent.events()[5].outcome.answer).toHaveLength(limits.answerLength);
});

test('a delivery that fails is unconfirmed, is not repeated, and leaves no turn open', async () => {
  const send = vi.fn(() => Promise.reject(new Error('The pipe broke.')));
  const agent = await hosted({ send });
  agent.send({ id: 'one', text: 'one' });
  await until(() => agent.story().lastIndexOf('idle') > 0);
  expect(agent.story()).toEqual([
    'idle',
    'working',
    'offered',
    'turn-started',
    'unconfirmed',
    'turn-ended',
    'idle',
  ]);
  expect(send).toHaveBeenCalledOnce();
});

test('an agent with no terminal gets a message in parts, is spared a kind that it does not take, and ends by itself', async () => {
  const agent = await hosted({ command: undefined });
  const image = path.join(scratch(), 'a.png');
  fs.writeFileSync(image, '');
  agent.send({ id: 'one', text: `see\n${image}\n/absent.png\nand fix it` });
  await until(() => agent.story().includes('delivered'));
  await agent.host.endTurn({ state: 'completed' });
  agent.send({ id: 'two', text: '', attached: [{ type: 'command', name: 'compact', args: '' }] });
  await until(() => agent.story().includes('held'));
  expect(agent.parts).toEqual([
    [
      { type: 'text', text: 'see' },
      { type: 'image', path: image },
      { type: 'text', text: '/absent.png\nand fix it' },
    ],
  ]);

  agent.host.end({ reason: 'quit' });
  await agent.session.ended;
  expect(agent.events().at(-1)).toEqual({ type: 'ended', ending: { reason: 'quit' } });
});

test('waiting messages can be moved, and one for now goes into the turn once no approval is open', async () => {
  const steer = vi.fn(async () => ({ state: 'delivered' }));
  const agent = await hosted({ steer });
  await agent.host.beginTurn();
  agent.become('working');
  agent.host.signal(ask);
  for (const [position, id] of ['one', 'two', 'three'].entries()) agent.send({ id, text: id, position });
  agent.send({ id: 'one', text: 'one', position: 5 });
  agent.send({ id: 'three', text: 'three', position: 2, now: true });
  await agent.settle();
  expect(agent.story()).not.toContain('offered');

  agent.host.signal({ type: 'settled', approvalId: 'a', by: 'terminal' });
  await until(() => agent.story().includes('delivered'));
  expect(steer.mock.calls).toEqual([[[{ type: 'text', text: 'three' }]]]);
  await agent.host.endTurn({ state: 'completed' });
  agent.become('idle');
  await until(() => agent.received.length > 0);
  expect(agent.received[0].text).toBe('two');
});

test('an obstacle that lasts is shown, and the message goes when it clears', async () => {
  let obstacle = 'You have a draft.';
  const agent = await hosted({ obstacle: () => obstacle });
  agent.send({ id: 'one', text: 'one' });
  await until(() => agent.story().includes('waiting'));
  expect(agent.events().at(-1).waitingFor).toBe(obstacle);
  expect(agent.received).toEqual([]);
  obstacle = undefined;
  await until(() => agent.received.length === 1);
});

test('a dialog that opens during the checkpoint holds the message back until it is settled', async () => {
  const agent = await hosted();
  const take = agent.checkpoints.take.bind(agent.checkpoints);
  vi.spyOn(agent.checkpoints, 'take').mockImplementationOnce(() => (agent.host.signal(ask), take()));
  agent.send({ id: 'one', text: 'one' });
  await until(() => agent.story().includes('turn-ended'));
  expect(agent.received).toEqual([]);

  agent.host.signal({ type: 'settled', approvalId: 'a', by: 'terminal' });
  await until(() => agent.story().includes('delivered'));
  expect(agent.received).toEqual([{ text: 'one', after: 2 }]);
  expect(agent.story()).toContain('withdrawn');
  expect(() => agent.answer({ approvalId: 'a', answer: { decision: 'allow' } })).toThrow('no longer asking');
});

test('an offered message can be cancelled while its checkpoint is taken', async () => {
  const agent = await hosted();
  const take = agent.checkpoints.take.bind(agent.checkpoints);
  let cancelled;
  vi.spyOn(agent.checkpoints, 'take').mockImplementationOnce(async () => {
    cancelled = await agent.cancel({ messageId: 'one' });
    return take();
  });
  agent.send({ id: 'one', text: 'one' });
  await until(() => agent.story().includes('turn-ended'));
  expect([cancelled, agent.received, await agent.settle()]).toEqual([true, [], []]);
});

test('a message that the adapter could not begin to type keeps its place, and can be cancelled', async () => {
  let obstacle;
  const send = vi.fn(async () => ((obstacle = 'You have a draft.'), { state: 'deferred' }));
  const agent = await hosted({ send, obstacle: () => obstacle });
  agent.send({ id: 'one', text: 'one' });
  await until(() => agent.story().includes('withdrawn'));
  expect(agent.session.queue.isEmpty).toBe(false);
  expect(await agent.cancel({ messageId: 'one' })).toBe(true);
  expect(send).toHaveBeenCalledOnce();
});

test('events keep their order behind a slow checkpoint, and a failed one is shown as missing', async () => {
  const agent = await hosted();
  let fail;
  vi.spyOn(agent.checkpoints, 'take').mockReturnValueOnce(new Promise((_, reject) => (fail = reject)));
  const begun = agent.host.beginTurn();
  agent.host.typed('by hand');
  void agent.host.endTurn({ state: 'completed' });
  agent.host.signal({ type: 'title', title: 'After' });
  fail(new Error('The disk is full.'));
  await begun;
  await agent.settle();
  expect(agent.story()).toEqual(['idle', 'turn-started', 'typed', 'turn-ended', 'title']);
  expect(agent.events()[3].changes).toEqual({ missing: 'The disk is full.' });
});

test('an exit settles approvals, gives up on the delivery and closes the turn, before it ends', async () => {
  const send = vi.fn(() => new Promise(() => {}));
  const agent = await hosted({ send, ending: (code) => ({ reason: 'failed', detail: `Code ${code}` }) });
  agent.send({ id: 'one', text: 'one' });
  await until(() => send.mock.calls.length > 0);
  agent.host.signal(ask);
  await agent.crash();
  expect(agent.events().slice(-4)).toMatchObject([
    { type: 'unconfirmed', messageId: 'one' },
    { type: 'settled', by: 'nobody' },
    { type: 'turn-ended', outcome: { state: 'failed' } },
    { type: 'ended', ending: { reason: 'failed', detail: 'Code 137' } },
  ]);
});

test('a crash during a turn holds what waited behind it', async () => {
  const agent = await hosted({ ending: () => ({ reason: 'failed' }) });
  agent.become('working');
  agent.send({ id: 'one', text: 'one' });
  await agent.crash();
  expect(agent.events()).toContainEqual({
    type: 'held',
    messageId: 'one',
    because: 'The turn before it failed.',
  });
});

test('only the latest news is handed out, once', async () => {
  const agent = await hosted();
  agent.tell({ text: 'forgotten since', until: 1 });
  agent.tell({ text: '', until: 0 });
  expect(agent.host.takeNews()).toBeUndefined();
  agent.tell({ text: 'old', until: 1 });
  agent.tell({ text: 'new', until: 2 });
  expect([agent.host.takeNews(), agent.host.takeNews()]).toEqual(['new', undefined]);
  await agent.settle();
  expect(agent.events().slice(1)).toEqual([{ type: 'told', until: 2 }]);
});

test("with no owner, the reminder gains the person's words, until an owner's own has them or has forgotten them", async () => {
  const agent = await hosted();
  agent.tell({ text: '', until: 0, reminder: { text: 'The brief', recorded: 1 } });
  agent.send({ id: 'one', text: 'A preamble, then: no new columns', words: 'no new columns' });
  await until(() => agent.story().includes('delivered'));
  const recorded = agent.events().length;
  agent.host.typed('Node 18');
  await agent.settle();
  expect(agent.host.reminder()).toBe('The brief\n\n## What I have said since\n\n- no new columns\n- Node 18');
  agent.tell({ text: '', until: 0, reminder: { text: 'A newer brief', recorded } });
  expect(agent.host.reminder()).toBe('A newer brief\n\n## What I have said since\n\n- Node 18');
});

test('an idle agent is ended after a while, and a working or unknown one is not', async () => {
  const signalling = (activity) =>
    hosted({ idleMs: 1, started() {} }).then((agent) => (agent.become(activity), agent));
  const others = [await signalling('working'), await signalling('unknown')];
  const idle = await signalling('idle');
  await idle.session.ended;
  expect(idle.events().at(-1).ending).toMatchObject({ reason: 'idle' });
  expect(others.map((agent) => agent.story())).toEqual([['working'], ['unknown']]);
});

test("once a session has ended, its diff's copies last as long as its folder, though its keeper has yet to exit", async () => {
  const { session, host, checkpoints, folder, events } = await hosted();
  const { contents, directory } = checkpoints.context;
  await host.beginTurn();
  fs.writeFileSync(path.join(directory, 'key.txt'), 'hunter2');
  session.end({ reason: 'stopped' });
  await session.ended;
  const [{ after }] = events().find(({ type }) => type === 'turn-ended').changes.files;

  await contents.sweep(() => new Set());
  expect(contents.has(after.hash)).toBe(true);
  fs.rmSync(folder.root, { recursive: true });
  await contents.sweep(() => new Set());
  expect(contents.has(after.hash)).toBe(false);
});
