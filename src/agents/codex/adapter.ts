import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { DevamError, messageOf } from '../../model/errors';
import type { Adapter, AgentHost, AgentLink, AgentStart } from '../adapter';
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

  try {
    const checked = checkVersion(start);
    const connected = server.connect().catch(async (error: unknown) => {
      // An old version explains a server that will not start.
      await checked;
      throw error;
    });
    const [socket, roots] = await Promise.all([connected, trustRoots(start), checked]);
    socket.terminate();
    const session = new CodexSession({ start, args, trustRoots: roots }, host);
    const endpoint = await newEndpoint();
    const { url, token } = endpoint;
    const remote = [{ name: '--remote', value: url }];
    if (token) remote.push({ name: '--remote-auth-token-env', value: tokenVariable });
    const relay = await openRelay(endpoint, {
      connect: () => server.connect(),
      joined: (tui, upstream) => new Connection(tui, upstream, session, host.log),
      failed: (error) =>
        host.end({ reason: 'failed', detail: `${messageOf(error)}\nContinue the task to resume it.` }),
    });
    return {
      command: {
        file: start.command.file,
        args: args.tui(remote),
        environment: token ? { [tokenVariable]: token } : {},
      },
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
  if (!version || version === unreleased) return;
  if (version.localeCompare(minimumVersion, 'en', { numeric: true }) >= 0) return;
  throw new DevamError(
    'version',
    `Devam needs Codex ${minimumVersion} or later, and this is ${version}. Update it ("npm install -g @openai/codex"), then continue the task.`,
  );
}
