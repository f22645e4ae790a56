import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { checkReport } from '../../src/agents/checks';
import { ToolReports } from '../../src/agents/claude/reports';
import { textOfParts } from '../../src/model/message';
import { directivesOf, unescape } from './model/script';

const plainUsage = { input: 100, cached: 10, output: 20 };
const failures = { 401: 'log-in', 429: 'usage-limit' };

/**
 * An agent behind the agent seam that follows the scripted model's directives (see `model/script.ts`), in this process.
 * `integration/agents/conformance.test.ts` holds it and the real agents to the same expectations.
 */
export function scriptedAgent({ title = undefined, now = Date.now } = {}) {
  const requests = [];
  const scripts = [];
  const blocks = [];
  const conversations = new Map();
  const released = new Set();
  const releases = new EventEmitter().setMaxListeners(0);

  let hasTerminal = false;

  const model = {
    /** Each prompt that reached the model: `{agent, prompt, parts, options, whole}`. `whole` has its conversation and the news too. */
    requests,
    prompts: () => requests.map(({ prompt }) => prompt),
    /** Follows `script` for prompts that contain `words`, so that a prompt can be plain language. The latest wins. */
    when: (words, script) => void scripts.push({ words, script }),
    release(name) {
      released.add(name);
      releases.emit(name);
    },
    /** Refuses messages that contain `words`, as a hook of the person's would. Returns the way to stop that. */
    block(words, because) {
      const block = { words, because };
      blocks.push(block);
      return () => void blocks.splice(blocks.indexOf(block), 1);
    },
    /** Gives the agents that start from now on a terminal, in which a line is a prompt. */
    useTerminal: () => void (hasTerminal = true),
    /** Loses every conversation, as when the vendor deletes its transcripts. */
    forget: () => conversations.clear(),
  };

  const adapterFor = (agent) => async (start, host) => {
    const providerId = start.resume ?? randomUUID();
    const forgotten = start.resume !== undefined && !conversations.has(providerId);
    const history = conversations.get(providerId) ?? [];
    const asking = new Map();
    let turn;
    let { options } = start;
    let cwd = start.directory;
    const streams = agent === 'gemini';

    const activity = (activity, waitingFor = undefined) =>
      host.signal({ type: 'activity', activity, waitingFor });

    const reports = new ToolReports();
    const report = (report) => report && host.signal({ type: 'report', report });

    /** Drops the conversation but for a summary, as a compaction does. */
    function compact() {
      const text = 'Work has been done.';
      history.splice(0, Infinity, text, host.reminder());
      report({ kind: 'summary', text });
    }

    async function ask(ask, signal) {
      const approvalId = randomUUID();
      host.signal({ type: 'asked', approvalId, ask });
      activity('waiting', 'It asks for permission.');
      const answer = await new Promise((resolve) => {
        asking.set(approvalId, resolve);
        signal.addEventListener('abort', () => resolve(undefined));
      });
      asking.delete(approvalId);
      host.signal({ type: 'settled', approvalId, by: answer ? 'devam' : 'nobody', answer });
      activity('working');
      if (answer) history.push(JSON.stringify(answer));
      return answer;
    }

    async function run(command, signal) {
      if (start.readOnly) return;
      const options = { cwd, env: start.environment, signal, stdio: ['ignore', 'pipe', 'ignore'] };
      const id = randomUUID();
      await host.evidence.commandBegan(id, { line: command });
      const child = spawn('/bin/sh', ['-c', command], options);
      let output = '';
      child.stdout.on('data', (data) => (output += data));
      const [code] = await once(child, 'exit').finally(() => host.evidence.commandEnded(id));
      report(checkReport(command, code === 0, output));
    }

    async function write(name, text) {
      if (start.readOnly) return;
      const file = path.resolve(cwd, name);
      await host.evidence.willEdit([file]);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text);
      await host.evidence.edited([file]);
    }

    async function useTool(name, input, signal) {
      if (name === 'EnterWorktree') {
        const folder = path.join(start.directory, '.claude/worktrees', input.name);
        await run(`git worktree add -b worktree-${input.name} '${folder}'`, signal);
        return host.evidence.movedTo((cwd = folder));
      }
      if (name === 'ExitWorktree') return host.evidence.movedTo((cwd = start.directory));
      if (name === 'AskUserQuestion') {
        const questions = input.questions.map(({ question, options, multiSelect = false }) => {
          return { text: question, options, multiple: multiSelect };
        });
        return ask({ kind: 'questions', questions }, signal);
      }
      if (name === 'Show') return host.transcript.set(input.key ?? randomUUID(), input);
      if (name === 'Gauges') return host.signal({ type: 'gauges', ...input });
      if (name === 'ExitPlanMode' && options.mode === 'plan') {
        const answer = await ask({ kind: 'plan', plan: input.plan }, signal);
        if (answer?.decision !== 'allow') return;
        host.signal({ type: 'options', options: (options = { ...options, mode: undefined }) });
      }
      if (name === 'TodoWrite' || name === 'ExitPlanMode') return report(reports.succeeded(name, input));
      const [, server, tool] = name.split('__');
      const { file, args, environment } = start.mcpServers[server];
      const client = new Client({ name: agent, version: '1' });
      const env = { ...start.environment, ...environment };
      await client.connect(new StdioClientTransport({ command: file, args, env }));
      history.push(JSON.stringify(await client.callTool({ name: tool, arguments: input })));
      await client.close();
    }

    async function follow(prompt, signal) {
      const script = scripts.findLast(({ words }) => prompt.includes(words))?.script ?? prompt;
      const usage = { ...plainUsage };
      for (const { verb, text, name, rest } of directivesOf(script)) {
        if (verb === 'STREAM') host.transcript.append('text', unescape(text));
        if (verb === 'SAY') return { state: 'completed', answer: unescape(text), usage };
        if (verb === 'FAIL') {
          const kind = failures[name] ?? 'other';
          const resetsAt = kind === 'usage-limit' ? now() + 2 * 3600_000 : undefined;
          return { state: 'failed', failure: { kind, message: rest || 'Scripted failure.', resetsAt } };
        }
        if (verb === 'HOLD' && !released.has(name)) await once(releases, name, { signal });
        if (verb === 'BIG') compact();
        if (verb === 'WRITE') await write(name, `${unescape(rest)}\n`);
        if (verb === 'RUN') await run(text, signal);
        if (verb === 'TOOL' && name === 'Usage') Object.assign(usage, JSON.parse(rest));
        else if (verb === 'TOOL')
          for (const input of [JSON.parse(rest)].flat()) await useTool(name, input, signal);
        if (verb === 'ASK') {
          const always = { kind: 'prefix', words: text.split(' ').slice(0, 2) };
          const answer = await ask({ kind: 'command', command: text, directory: cwd, always }, signal);
          if (answer?.decision === 'allow') await run(text, signal);
        }
        signal.throwIfAborted();
      }
      return { state: 'completed', answer: 'Done.', usage };
    }

    async function work(prompt, parts, { signal }) {
      if (parts?.[0].type === 'command' && parts[0].name === 'compact') compact();
      const news = host.takeNews();
      history.push(...(news ? [news] : []), prompt);
      conversations.set(providerId, history);
      requests.push({ agent, prompt, parts, options, whole: JSON.stringify(history) });
      const outcome = await follow(prompt, signal).catch((error) => {
        if (signal.aborted) return { state: 'interrupted' };
        return { state: 'failed', failure: { kind: 'other', message: String(error) } };
      });
      if (signal.reason === 'closed') return;
      if (outcome.answer) history.push(outcome.answer);
      if (outcome.answer && streams) host.transcript.append('text', outcome.answer);
      if (title) host.signal({ type: 'title', title });
      await host.endTurn(outcome);
      activity('idle');
    }

    async function begin(prompt, { typed = false, parts = undefined } = {}) {
      const own = (turn = new AbortController());
      activity('working');
      await host.beginTurn();
      if (typed) host.typed(prompt);
      // The keeper records the delivery first, as it would with an agent that takes its time.
      setImmediate(() => void work(prompt, parts, own));
    }

    let draft = '';
    host.terminal.onInput((keys) => {
      draft += keys;
      if (!draft.endsWith('\r')) return;
      void begin(draft.trim(), { typed: true });
      draft = '';
    });

    return {
      command: hasTerminal ? { file: '/bin/cat', args: [] } : undefined,
      started() {
        if (forgotten) return host.end({ reason: 'forgotten' });
        host.evidence.reports(true);
        host.signal({ type: 'conversation', providerId });
        activity('idle');
      },
      obstacle: () => (draft ? 'There is unsent text in its terminal.' : undefined),
      async send(parts) {
        const text = textOfParts(parts);
        const block = blocks.find(({ words }) => text.includes(words));
        if (block) return { state: 'refused', because: block.because };
        await begin(text, { parts });
        return { state: 'delivered' };
      },
      async steer(parts) {
        const prompt = textOfParts(parts);
        history.push(prompt);
        requests.push({ agent, prompt, parts, options, steered: true, whole: JSON.stringify(history) });
        return { state: 'delivered' };
      },
      configure: (next) => void (options = next),
      interrupt: async () => turn?.abort(),
      answer: async (approvalId, answer) => asking.get(approvalId)(answer),
      close: async () => turn?.abort('closed'),
    };
  };

  return { model, adapterFor };
}

/** What the scripted agent says that it offers, in the form of Claude Code's answer to `initialize`. */
export const scriptedOffer = {
  models: ['default', 'opus', 'sonnet'].map((value) => ({
    value,
    displayName: value,
    supportedEffortLevels: ['low', 'medium', 'high'],
  })),
  commands: [
    { name: 'compact', description: 'Compact the conversation' },
    { name: 'greet', description: 'Greets', argumentHint: 'NAME' },
  ],
};
