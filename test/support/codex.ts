import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { onTestFinished } from 'vitest';
import { agentEnvironment } from './agent-home';
import { keep } from './keeper';
import { startModel } from './model/server';
import { repository, scratch } from './scratch';

/** The editor's terminal panel on a laptop, as it comes. */
const panel = { columns: 120, rows: 11 };

const echoServer = require.resolve('./echo-mcp-server.mjs');

/** A repository, a scratch home and the scripted model, in which the pinned Codex can be started again and again. */
export async function codexWorld() {
  const [directory, home, model] = [repository(), scratch(), await startModel()];
  onTestFinished(model.close);
  const environment = agentEnvironment({ home, modelUrl: model.url, directories: [directory] });
  const config = path.join(environment.CODEX_HOME, 'config.toml');

  return {
    directory,
    model,
    environment,
    config,
    has: (file) => fs.existsSync(path.join(directory, file)),
    /** The person's config, less the notes that Codex's TUI keeps there for itself. */
    settings: () => ({ ...parse(fs.readFileSync(config, 'utf8')), tui: undefined }),
    configure: (edit) => fs.writeFileSync(config, edit(fs.readFileSync(config, 'utf8'))),

    /** Codex in a real keeper, with a terminal attached. */
    async start({ args = [], executable = undefined, ...options } = {}) {
      const settings = { codex: { executable, arguments: args } };
      return drive(await keep({ agent: 'codex', directory, environment, settings, ...options }));
    },

    /** The pinned Codex behind a shell script, to make it seem another version. */
    behind(script) {
      const file = path.join(scratch(), 'codex');
      fs.writeFileSync(file, `#!/bin/sh\n${script}\nexec codex "$@"\n`, { mode: 0o755 });
      return file;
    },

    /** The echo server, in the person's own config. */
    addOwnMcpServer(word) {
      const table = `command = "${process.execPath}"\nargs = ["${echoServer}"]\nenv = { WORD = "${word}" }`;
      fs.appendFileSync(config, `\n[mcp_servers.mine]\n${table}\n`);
    },

    /** Hooks of the person's own, one command for each event, which Codex runs without asking to review them. */
    addHooks(commands) {
      const hooks = Object.entries(commands).map(([event, command]) => [
        event,
        [{ hooks: [{ type: 'command', command }] }],
      ]);
      fs.writeFileSync(
        path.join(environment.CODEX_HOME, 'hooks.json'),
        JSON.stringify({ hooks: Object.fromEntries(hooks) }),
      );
      return ['--dangerously-bypass-hook-trust'];
    },

    /** An MCP server whose one tool, `echo`, answers with its `WORD` variable. */
    mcpServer: (word) => ({
      file: process.execPath,
      args: [echoServer],
      environment: { WORD: word },
    }),
  };
}

async function drive(session) {
  const terminal = await session.attach(panel).catch(() => undefined);
  const shows = (text) => session.until(() => terminal.screen().includes(text));
  const next = async (type, action) => {
    const count = session.all(type).length;
    await action();
    return session.event(type, count + 1);
  };

  return Object.assign(session, {
    terminal,
    shows,
    /** Does `action`, and waits for the next event of that type. */
    next,
    idle: () => session.until(() => session.activity() === 'idle'),
    /** Sends a message, and waits for the end of its turn. */
    turn: (text) => next('turn-ended', () => session.send(text)),
    /** Puts text in the composer, as the person would, and then presses `key`. */
    async enter(text, key = '\r') {
      terminal.type(`\x1b[200~${text}\x1b[201~`);
      await shows(`› ${text}`);
      terminal.type(key);
    },
    /** Presses a key until it has its effect: a dialog ignores keys in its first moments. */
    press: (key, done) =>
      session.until(async () => {
        if (done()) return true;
        terminal.type(key);
        return session.until(done, { seconds: 2 });
      }),
  });
}

/** The processes that run with this environment's home, each as its pid and its command line. Linux only. */
export function processesOf({ CODEX_HOME }) {
  return fs.readdirSync('/proc').flatMap((pid) => {
    try {
      const read = (file) => fs.readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0');
      if (!read('environ').includes(`CODEX_HOME=${CODEX_HOME}`)) return [];
      return { pid: Number(pid), line: read('cmdline').join(' ') };
    } catch {
      // It is no process, or has just ended.
      return [];
    }
  });
}
