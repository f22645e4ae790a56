import { Terminal } from '@xterm/headless';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { findCommand } from '../../src/agents/registry';
import { attachTerminal } from '../../src/contract/terminal';
import { followKeeper } from '../../src/keeper/client/follow-keeper';
import { startKeeper } from '../../src/keeper/client/start-keeper';
import { keeperFolder, readRecord } from '../../src/keeper/folder';
import { AgentSettings } from '../../src/model/agent';
import { newId } from '../../src/platform/ids';
import { homeAt } from '../../src/platform/paths';
import { isRunning } from '../../src/platform/processes';
import { dist as built, scratch } from './scratch';
import { until } from './until';

/**
 * Starts a real keeper and follows it. It is stopped when the test ends. Besides `agent`, `directory` and `environment`,
 * the options are any other part of a `KeeperSpec`: `settings`, `resume`, `readOnly`, `mcpServers`, `first`.
 */
export async function keep({ home = homeAt(path.join(scratch(), 'home')), dist = built, ...options }) {
  const id = newId();
  const folder = keeperFolder(home, id);
  const logged = [];
  const log = { info: (line) => logged.push(line), warn: (line) => logged.push(line) };
  const settings = AgentSettings.parse(options.settings ?? {});
  const command = options.command ?? (await findCommand(options.agent, settings, options.environment));
  const spec = { id, projectId: 'project', readOnly: false, mcpServers: {}, ...options, settings, command };
  await startKeeper({ home, dist, log }, spec);

  const keeperProcess = readRecord(folder).process;
  const terminals = [];
  const session = {
    id,
    home,
    folder,
    /** The `Keeper` itself: `interrupt()`, `answer()`, `tell()`, `stop()`. */
    keeper: undefined,
    /** Every event so far, without its number. */
    events: [],
    numbered: [],
    record: () => readRecord(folder),
    all: (type) => session.events.filter((event) => event.type === type),
    activity: () => session.all('activity').at(-1)?.activity ?? 'starting',
    log: () => [...logged, fs.existsSync(folder.log) ? fs.readFileSync(folder.log, 'utf8') : ''].join('\n'),

    /** Like `until`, but a failure shows the events, the log and the screens. */
    until: (probe, options = {}) => until(probe, { describe, ...options }),
    /** Waits for the `count`th event of a type, and returns it. */
    event: (type, count = 1) => session.until(() => session.all(type)[count - 1]),

    /** Queues a message and returns its id. */
    async send(text, messageId = newId()) {
      await session.keeper.send({ id: messageId, text });
      return messageId;
    },

    async attach(size) {
      const terminal = await attach(await session.keeper.terminal(), size);
      terminals.push(terminal);
      return terminal;
    },

    /** Follows from the last event seen, as a new owner would. `before` may throw to refuse the events. */
    follow(before = (events) => events) {
      session.keeper?.release();
      session.keeper = followKeeper({ home, log }, id, {
        after: session.numbered.at(-1)?.number ?? 0,
        onEvents(events) {
          before(events);
          session.numbered.push(...events);
          session.events.push(...events.map(({ event }) => event));
        },
      });
    },
  };

  function describe() {
    const events = session.events.map((event) => JSON.stringify(event).slice(0, 300));
    return [...events, session.log(), ...terminals.map((terminal) => terminal.screen())].join('\n');
  }

  session.follow();
  onTestFinished(async () => {
    if (session.all('ended').length === 0) {
      session.follow();
      await session.keeper.stop();
    }
    // It still tidies its files after its last event, and the test's folders are about to be removed.
    await until(() => !isRunning(keeperProcess));
  });
  return session;
}

/** A headless terminal, attached as the editor's would be. */
export async function attach(address, size = { columns: 120, rows: 36 }) {
  const xterm = new Terminal({ cols: size.columns, rows: size.rows, allowProposedApi: true });
  let output = '';
  const attachment = await attachTerminal(address, size, (data) => {
    output += data;
    xterm.write(data);
  });
  xterm.onData(attachment.write);
  return {
    xterm,
    closed: attachment.closed,
    detach: attachment.detach,
    type: attachment.write,
    /** Everything received, escape sequences included. */
    output: () => output,
    screen() {
      const buffer = xterm.buffer.active;
      const line = (_, row) => buffer.getLine(buffer.baseY + row).translateToString(true);
      return Array.from({ length: xterm.rows }, line).join('\n').trimEnd();
    },
    resize(next) {
      xterm.resize(next.columns, next.rows);
      attachment.resize(next);
    },
  };
}

/** Enough for a shell or a script, and nothing of this machine's. */
export function plainEnvironment() {
  return { HOME: scratch(), PATH: '/usr/bin:/bin', SHELL: '/bin/sh', LANG: 'C.UTF-8', PS1: 'ready> ' };
}
