// An agent that speaks the Agent Client Protocol, and misbehaves in the ways that the real ones cannot be made to.
// A line of a prompt such as `@DIE` is a step. $ACP_STATE names a folder for what it keeps:
// `requests.jsonl` has all that it was sent, and a file named `logged-out`, `mute` or `no-load` changes how it starts.
import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';

const inState = (name) => path.join(process.env.ACP_STATE, name);
const is = (name) => fs.existsSync(inState(name));
const write = (text) => fs.writeSync(1, text);
const send = (message) => write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const never = new Promise(() => undefined);
const refuse = (code, message) => Promise.reject(Object.assign(new Error(message), { code }));
const text = (words) => ({ type: 'text', text: words });

const answers = new Map();
let sessionId;
let cancel;
let cwd;

const update = (sessionUpdate, fields) =>
  send({ method: 'session/update', params: { sessionId, update: { sessionUpdate, ...fields } } });
const say = (words) => update('agent_message_chunk', { content: text(words) });

function ask(method, params) {
  const id = randomUUID();
  send({ id, method, params: { sessionId, ...params } });
  return new Promise((resolve) => answers.set(id, resolve));
}

const options = [
  { optionId: 'always', name: 'Yes, from now on', kind: 'allow_always' },
  { optionId: 'yes', name: 'Yes', kind: 'allow_once' },
  { optionId: 'no', name: 'No', kind: 'reject_once' },
];

async function useTool(call, act) {
  const toolCall = { toolCallId: randomUUID(), ...call };
  update('tool_call', toolCall);
  const { outcome } = (await ask('session/request_permission', { toolCall, options })).result;
  const allowed = outcome.outcome === 'selected' && outcome.optionId !== 'no';
  const content = [{ type: 'content', content: text(allowed ? String(act() ?? '') : 'Refused.') }];
  update('tool_call_update', {
    toolCallId: toolCall.toolCallId,
    status: allowed ? 'completed' : 'failed',
    content,
  });
}

const steps = {
  SAY: (words) => say(words.replaceAll('\\n', '\n')),
  UPDATE: (json) => update(undefined, JSON.parse(json)),
  RUN: (command) =>
    useTool({ title: 'Shell', kind: 'execute', rawInput: { command } }, () => execSync(command, { cwd })),
  VAGUE: (title) => useTool({ title, kind: 'execute' }, () => undefined),
  WRITE(name) {
    const file = path.join(cwd, name);
    const content = [{ type: 'diff', path: file, newText: 'one\n' }];
    return useTool({ title: `Write ${name}`, kind: 'edit', content }, () => fs.writeFileSync(file, 'one\n'));
  },
  NOISE: (words) => write(words.replaceAll('\\n', '\n')),
  CALL: async (method) => say(`[${(await ask(method, { path: inState('x'), content: '' })).error.code}]`),
  /** Waits for a file in the state folder, or for a cancellation. */
  HOLD: (name) =>
    new Promise((resolve) => {
      const timer = setInterval(() => is(name) && cancel(), 10);
      cancel = (how) => (clearInterval(timer), resolve(how));
    }),
  HANG: () => never,
  DIE() {
    fs.writeSync(2, 'Out of memory.\n');
    process.exit(3);
  },
  FAIL: (words) => refuse(Number(words.split(' ')[0]), words),
  STOP: (stopReason) => ({ stopReason }),
};

const select = (id, category, values) => ({
  ...{ id, category, name: id, type: 'select', currentValue: values[0] },
  options: values.map((value) => ({ value, name: value })),
});
const configOptions = [
  select('brain', 'model', ['small', 'large']),
  select('way', 'mode', ['default', 'plan']),
];

function open(params, id) {
  if (is('logged-out')) return refuse(-32000, 'Authentication required');
  [sessionId, cwd] = [id, params.cwd];
  fs.writeFileSync(inState(id), '');
  const availableCommands = [{ name: 'compact', description: 'Compact' }];
  setImmediate(() => update('available_commands_update', { availableCommands }));
  return { sessionId, configOptions };
}

const methods = {
  initialize: () =>
    is('mute')
      ? never
      : {
          protocolVersion: 1,
          agentCapabilities: { loadSession: !is('no-load'), promptCapabilities: { image: true } },
          authMethods: [{ id: 'own', name: 'Own log-in', type: 'terminal', args: ['--log-in'] }],
        },
  'session/new': (params) => open(params, randomUUID()),
  'session/load'(params) {
    if (!is(params.sessionId)) return refuse(-32002, 'Not found');
    sessionId = params.sessionId;
    say('Replayed.');
    return open(params, sessionId);
  },
  'session/set_config_option': () => ({ configOptions }),
  'session/cancel': () => cancel?.({ stopReason: 'cancelled' }),
  async 'session/prompt'({ prompt }) {
    const script = prompt
      .findLast((block) => block.type === 'text')
      .text.split('\n\n')
      .at(-1);
    for (const [, name, rest] of script.matchAll(/^@([A-Z]+) ?(.*)$/gm)) {
      const result = await steps[name](rest);
      if (result?.stopReason) return result;
    }
    return {
      stopReason: 'end_turn',
      usage: { inputTokens: 90, cachedReadTokens: 10, outputTokens: 20, totalTokens: 120 },
    };
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  fs.appendFileSync(inState('requests.jsonl'), `${line}\n`);
  const message = JSON.parse(line);
  const { id, method, params } = message;
  if (!method) return answers.get(id)?.(message);
  try {
    const result = await methods[method](params);
    if (id !== undefined) send({ id, result });
  } catch (error) {
    send({ id, error: { code: error.code ?? -32603, message: error.message } });
  }
});
