import fc from 'fast-check';
import { EventEmitter } from 'node:events';
import { setImmediate as settle } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Connection } from '../../../src/agents/codex/relay';
import { CodexSession } from '../../../src/agents/codex/session';
import { checkWindowsSandbox } from '../../../src/agents/codex/windows-sandbox';
import { KeeperEvent } from '../../../src/model/keeper-event';
import { Outcome } from '../../../src/model/turn';

// What the real Codex cannot be made to do: speak nonsense, lose a reply, or wait on a checkpoint of our choosing.

const allow = { decision: 'allow' };
const approval = 'item/commandExecution/requestApproval';

function follow({ beginTurn = async () => undefined, readOnly = false } = {}) {
  const [signals, outcomes, warnings] = [[], [], []];
  const socket = () => {
    const end = Object.assign(new EventEmitter(), { got: [], send: (text) => end.got.push(text) });
    const says = (frame) =>
      end.emit('message', Buffer.from(typeof frame === 'string' ? frame : JSON.stringify(frame)));
    return Object.assign(end, { says });
  };
  const [tui, server] = [socket(), socket()];
  const host = {
    signal: (signal) => signals.push(signal),
    beginTurn,
    endTurn: async (outcome) => outcomes.push(outcome),
    typed: (text) => signals.push({ type: 'typed', messageId: 'typed', text }),
    evidence: Object.fromEntries(
      ['reports', 'willEdit', 'edited', 'commandBegan', 'commandEnded', 'movedTo'].map((name) => [
        name,
        vi.fn(),
      ]),
    ),
    end: vi.fn(),
    takeNews: () => undefined,
    terminal: { onOutput: () => undefined, view: () => ({ lines: [] }) },
    log: { warn: (line) => warnings.push(line) },
  };
  const start = { directory: '/shop', environment: { HOME: '/home' }, mcpServers: {}, options: {}, readOnly };
  const session = new CodexSession({ start, args: {}, trustRoots: [] }, host);
  new Connection(tui, server, session, host.log);

  function noHooks() {
    server.says({ id: JSON.parse(server.got.pop()).id, result: { data: [] } });
    return settle();
  }
  async function open(result = { thread: { id: 't' } }) {
    tui.says({ id: 'open', method: 'thread/start', params: {} });
    await settle();
    await noHooks();
    server.says({ id: JSON.parse(server.got.pop()).id, result: { config: {} } });
    await settle();
    server.says({ id: 'open', result });
    tui.got.length = server.got.length = 0;
  }
  const tells = (method, params) => server.says({ method, params: { threadId: 't', ...params } });
  const all = (type) => signals.filter((signal) => signal.type === type);
  return {
    session,
    tui,
    server,
    open,
    noHooks,
    tells,
    all,
    signals,
    outcomes,
    warnings,
    end: host.end,
    evidence: host.evidence,
  };
}

test('a typed prompt, and all that follows it, is held until the checkpoint is taken', async () => {
  let taken;
  const checkpoint = new Promise((resolve) => (taken = resolve));
  const { tui, server, open } = follow({ beginTurn: () => checkpoint });
  await open();
  tui.says({ id: 1, method: 'turn/start', params: { threadId: 't', input: [] } });
  tui.says({ id: 2, method: 'turn/interrupt', params: { threadId: 't' } });
  await settle();
  expect(server.got).toEqual([]);
  taken();
  await settle();
  expect(server.got.map((text) => JSON.parse(text).id)).toEqual([1, 2]);
});

test('a reply that is lost leaves the request open, and only the same answer may follow it', async () => {
  const { session, server, open, tells, all } = follow();
  await open();
  const request = { id: 0, method: approval, params: { threadId: 't', command: 'ls', cwd: '/shop' } };
  server.says(request);
  server.says(request);
  const [{ approvalId }, ...repeats] = all('asked');
  await session.answer(approvalId, allow);
  expect([repeats, all('settled')]).toEqual([[], []]);

  await expect(session.answer(approvalId, { decision: 'deny' })).rejects.toThrow(/no longer/);
  await session.answer(approvalId, allow);
  tells('serverRequest/resolved', { requestId: 0 });
  tells('serverRequest/resolved', { requestId: 0 });
  expect(server.got).toEqual(Array(2).fill('{"id":0,"result":{"decision":"accept"}}'));
  expect(all('settled')).toEqual([{ type: 'settled', approvalId, by: 'devam', answer: allow }]);
});

test.each([
  ['a command that cannot be read', approval, { command: ['ls'] }],
  ['a change with no preview', 'item/fileChange/requestApproval', { itemId: 'unseen' }],
  [
    'a secret',
    'item/tool/requestUserInput',
    { questions: [{ id: 'k', question: 'Key?', isSecret: true, options: [{ label: 'a' }] }] },
  ],
  ["an MCP server's form", 'mcpServer/elicitation/request', { serverName: 's', message: 'Your name?' }],
  ['a new kind of request', 'item/teleport/requestApproval', {}],
])('%s is left to the terminal', async (_name, method, params) => {
  const { session, server, open, all } = follow();
  await open();
  server.says({ id: 0, method, params });
  const [{ approvalId, ask }] = all('asked');
  expect(ask.kind).toBe('terminal');
  expect(all('activity').at(-1).waitingFor).toContain('answer it in the terminal');
  await expect(session.answer(approvalId, allow)).rejects.toThrow(/terminal/);
  expect(server.got).toEqual([]);
});

test('an interrupt that comes before Codex has started the turn is sent once it has', async () => {
  const { session, server, open, tells } = follow();
  await open();
  void session.send([{ type: 'text', text: 'words' }]);
  await settle();
  await session.interrupt();
  tells('turn/started', { turn: { id: 'turn' } });
  expect(JSON.parse(server.got.at(-1))).toMatchObject({
    method: 'turn/interrupt',
    params: { turnId: 'turn' },
  });
});

test('a turn whose end cannot be read still ends, and says what is missing', async () => {
  const { open, tells, all, outcomes } = follow();
  await open();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  tells('turn/started', { turn: { id: 'turn' } });
  tells('thread/status/changed', { status: { type: 'idle' } });
  vi.runOnlyPendingTimers();
  expect(outcomes).toMatchObject([{ state: 'completed' }]);
  expect([all('missing').length, all('activity').at(-1).activity]).toEqual([1, 'idle']);
});

test('a protocol that cannot be read ends the session, and says to update', async () => {
  const { open, end, all } = follow();
  await open({ conversation: 7 });
  expect(end.mock.calls).toEqual([[{ reason: 'failed', detail: expect.stringContaining('Update Devam') }]]);
  expect(all('conversation')).toEqual([]);
});

test("a review is not opened when the person's MCP servers cannot be listed", async () => {
  const { tui, server, noHooks } = follow({ readOnly: true });
  tui.says({ id: 1, method: 'thread/start', params: {} });
  await settle();
  await noHooks();
  server.says({ id: JSON.parse(server.got[0]).id, error: { message: 'No config.' } });
  await settle();
  expect(server.got.map((text) => JSON.parse(text).method)).toEqual(['config/read']);
  expect(JSON.parse(tui.got[0])).toMatchObject({ id: 1, error: { message: 'No config.' } });
});

test("the terminal's Yes does not overtake a Deny whose reason is on its way to the model", async () => {
  const { session, tui, server, open, all } = follow();
  await open();
  server.says({ id: 0, method: approval, params: { threadId: 't', command: 'ls', cwd: '/shop' } });
  const denied = session.answer(all('asked')[0].approvalId, { decision: 'deny', reason: 'Not now.' });
  tui.says({ id: 0, result: { decision: 'accept' } });
  await settle();
  server.says({ id: JSON.parse(server.got[0]).id, result: {} });
  await denied;
  expect(server.got.slice(1)).toEqual(['{"id":0,"result":{"decision":"decline"}}']);
});

test('a command counts from before Codex announces it, and not while it waits for approval', async () => {
  const { server, open, tells, evidence } = follow();
  await open();
  const item = { type: 'commandExecution', id: 'c', command: 'make' };
  tells('item/started', { item, startedAtMs: 10_000 });
  expect(evidence.commandBegan.mock.calls).toEqual([['c', { line: 'make', since: 9500 }]]);
  server.says({
    id: 0,
    method: approval,
    params: { threadId: 't', itemId: 'c', command: 'make', cwd: '/shop' },
  });
  expect(evidence.commandEnded.mock.calls).toEqual([['c']]);
  tells('serverRequest/resolved', { requestId: 0 });
  tells('item/completed', { item });
  expect([evidence.commandBegan.mock.calls.length, evidence.commandEnded.mock.calls.length]).toEqual([2, 2]);
});

const words = (text) => fc.constantFrom(...text.split(/\s+/));
const keys =
  words(`turn thread item id type text status error message input content command cwd questions options label
  permissions changes path kind diff requestId threadName tokenUsage decision answers _meta payload usage response_id`);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    words('t failed idle userMessage agentMessage plan fileChange task_complete item_completed user_message'),
    fc.jsonValue({ maxDepth: 1 }),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(keys, tie('value'), { maxKeys: 8 }),
  ),
}));
const method =
  words(`turn/start turn/steer hook/started hook/completed turn/started turn/completed turn/interrupt item/started item/completed
  thread/name/updated thread/tokenUsage/updated serverRequest/resolved ${approval}
  item/fileChange/requestApproval item/tool/requestUserInput item/permissions/requestApproval
  mcpServer/elicitation/request`);
const params = fc.dictionary(keys, value, { maxKeys: 12 }).map((fields) => ({ ...fields, threadId: 't' }));
const frame = fc.oneof(
  fc.string(),
  value,
  fc.record({ id: fc.nat(2), method, params }, { requiredKeys: ['method', 'params'] }),
  fc.record({ id: fc.nat(2), result: value, error: value }, { requiredKeys: ['id'] }),
);

test('whatever is said, every frame arrives as it was and every signal is well formed', async () => {
  const said = fc.array(fc.tuple(fc.constantFrom('tui', 'server'), frame), { maxLength: 25, size: 'max' });
  const holds = async (frames) => {
    const line = follow();
    await line.open();
    for (const [side, sent] of frames) {
      line[side].says(sent);
      await settle();
      const text = typeof sent === 'string' ? sent : JSON.stringify(sent);
      expect(line[side === 'tui' ? 'server' : 'tui'].got.splice(0)).toEqual([text]);
    }
    expect(line.warnings).toEqual([]);
    for (const signal of line.signals) KeeperEvent.parse(signal);
    for (const outcome of line.outcomes) Outcome.parse(outcome);
  };
  await fc.assert(fc.asyncProperty(said, holds), { seed: 1, numRuns: 100 });
});

test.each([
  ['notConfigured', 1],
  ['updateRequired', 1],
  ['ready', 0],
])('a Windows sandbox that is %s gives the run %i warnings', async (status, warnings) => {
  const signal = vi.fn();
  await checkWindowsSandbox({ call: async () => ({ status }) }, { signal });
  expect(signal).toHaveBeenCalledTimes(warnings);
});
