import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { DevamError, messageOf } from '../../model/errors';
import { isAtLeast } from '../../model/version';
import type { Adapter, AgentHost, AgentLink, AgentStart, TerminalCommand } from '../adapter';
import { AppServer, loopbackEndpoint, socketEndpoint, type Endpoint } from './app-server';
import { ownArguments, splitArguments } from './arguments';
import { endingOf } from './failures';
import { spell } from './options';
import { Connection, openRelay } from './relay';
import { reminderHookOption } from './reminder';
import { CodexSession } from './session';
import { trustRoots } from './trust';

/** Only the TUI has it. Commands are run by the server, so the model never sees it. */
const tokenVariable = 'DEVAM_CODEX_TOKEN';

/** A TUI that exits later than this, with its server still starting, has tired of waiting. It is started again. */
const tuiPatienceMs = 5000;

/** Messages wait for the version. With none waiting, asking for it would only slow the TUI's start. */
const checkAfterMs = 400;

// On Windows, Node's local sockets are named pipes and Codex's are not.
export const codexAdapter: Adapter = (start, host) =>
  startCodex(start, host, process.platform === 'win32' ? loopbackEndpoint : socketEndpoint);

/**
 * Codex as a server and a TUI, with Devam between them. From there it sees every prompt before the server does, so it
 * can hold one for the checkpoint, and it knows whose answer to a dialog came first.
 */
export async function startCodex(
  start: AgentStart,
  host: AgentHost,
  newEndpoint: () => Promise<Endpoint>,
): Promise<AgentLink> {
  const args = splitArguments(start);
  const server = new AppServer(
    start,
    [...args.server, ...spell([reminderHookOption(start)])],
    await newEndpoint(),
    host,
  );

  // The TUI starts beside the server, and the relay keeps it waiting. An old version explains a server that will not start.
  const startedAt = Date.now();
  let state: 'starting' | 'listening' | 'checked' = 'starting';
  const listening = server.connect().then((socket) => {
    socket.terminate();
    state = 'listening';
  });
  const checked = listening
    .then(() => sleep(start.first ? 0 : checkAfterMs))
    .finally(() => checkVersion(start));
  const fail = (detail: string) => host.end({ reason: 'failed', detail });
  checked.then(
    () => (state = 'checked'),
    (error: unknown) => fail(messageOf(error)),
  );

  try {
    const session = new CodexSession({ start, args, trustRoots: await trustRoots(start) }, host);
    const endpoint = await newEndpoint();
    const { url, token } = endpoint;
    const remote = [{ name: '--remote', value: url }];
    if (token) remote.push({ name: '--remote-auth-token-env', value: tokenVariable });
    const relay = await openRelay(endpoint, {
      connect: () => listening.then(() => server.connect()),
      joined(tui, upstream) {
        upstream.once('close', () => {
          if (!session.isWorking)
            server.endIfLingering().catch((error: unknown) => host.log.warn(messageOf(error)));
        });
        new Connection(tui, upstream, session, host.log);
      },
      // A server that never started is reported above, with its cause.
      failed: (error) => state !== 'starting' && fail(`${messageOf(error)}\nContinue the task to resume it.`),
    });
    const command: TerminalCommand = {
      file: start.command.file,
      args: args.tui(remote),
      environment: token ? { [tokenVariable]: token } : {},
    };
    return {
      command,
      fallback: () => (state === 'starting' && Date.now() - startedAt > tuiPatienceMs ? command : undefined),
      busy: () => state !== 'checked',
      started: () => undefined,
      obstacle: () => session.obstacle(),
      send: (parts) => session.send(parts),
      steer: (parts) => session.steer(parts),
      configure: (options) => session.options.configure(options),
      interrupt: () => session.interrupt(),
      answer: (approvalId, answer) => session.answer(approvalId, answer),
      ending: (exitCode, screen) => endingOf(exitCode, screen, start.resume),
      close() {
        relay.close();
        server.close();
      },
    };
  } catch (error) {
    server.close();
    throw error;
  }
}

/** The oldest release whose app-server Devam has been tested against. */
const minimumVersion = '0.177.0';
/** What a Codex built from source calls itself. */
const unreleased = '0.0.0';
/** Printing a version takes a tenth of a second, or as long as a virus scanner needs to read a new binary. */
const versionTimeoutMs = 20_000;

/** Throws if Codex is too old. One that prints no version is started all the same, to say why in its own words. */
async function checkVersion(start: AgentStart): Promise<void> {
  const args = [...ownArguments(start).launcher, '--version'];
  const options = {
    cwd: start.directory,
    env: start.environment,
    timeout: versionTimeoutMs,
    windowsHide: true,
  };
  const version = await promisify(execFile)(start.command.file, args, options).then(
    ({ stdout }) => /^(?:codex\S* )?(\d+\.\d+\.\d+)/m.exec(stdout)?.[1],
    () => undefined,
  );
  if (!version || version === unreleased || isAtLeast(version, minimumVersion)) return;
  throw new DevamError(
    'version',
    `Devam needs Codex ${minimumVersion} or later, and this is ${version}. Update it ("npm install -g @openai/codex"), then continue the task.`,
  );
}
