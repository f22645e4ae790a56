import { messageOf } from '../../model/errors';
import type { Ending } from '../../model/session';
import type { Adapter, AgentHost, AgentLink, AgentStart } from '../adapter';
import { AppServer } from './app-server';
import { shareArguments } from './command-lines';
import { endingOf } from './ending';
import { loopbackEndpoint, socketEndpoint, type Endpoint } from './endpoint';
import { Follower } from './follower';
import { Line } from './line';
import { openRelay } from './relay';
import { trustRoots } from './trust';
import { checkVersion } from './version';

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
  const shares = shareArguments(start);
  const [roots] = await Promise.all([trustRoots(start), checkVersion(start)]);
  const server = new AppServer(start, shares.server, await newEndpoint(), host);
  let tuiPid: number | undefined;
  let verdict: Ending | undefined;

  function giveUp(ending: Ending) {
    if (verdict || !tuiPid) return;
    verdict = ending;
    try {
      process.kill(tuiPid);
    } catch {
      // It has gone already.
    }
  }

  try {
    (await server.connect()).terminate();
    const follower = new Follower({ start, shares, trustRoots: roots, giveUp }, host);
    const endpoint = await newEndpoint();
    const { url, token } = endpoint;
    const remote = [{ name: '--remote', value: url }];
    if (token) remote.push({ name: '--remote-auth-token-env', value: tokenVariable });
    const relay = await openRelay(endpoint, {
      connect: () => server.connect(),
      joined: (tui, upstream) => new Line(tui, upstream, follower, host.log),
      failed: (error) =>
        giveUp({ reason: 'failed', detail: `${messageOf(error)}\nContinue the task to resume it.` }),
    });
    return {
      command: {
        file: start.command.file,
        args: shares.tui(remote),
        environment: token ? { [tokenVariable]: token } : {},
      },
      started: (pid) => void (tuiPid = pid),
      obstacle: () => follower.obstacle(),
      deliver: (text) => follower.deliver(text),
      interrupt: () => follower.interrupt(),
      answer: (approvalId, answer) => follower.answer(approvalId, answer),
      ending: (exitCode, screen) => verdict ?? endingOf(exitCode, screen, start.resume),
      close() {
        tuiPid = undefined;
        relay.close();
        server.close();
        return Promise.resolve();
      },
    };
  } catch (error) {
    server.close();
    throw error;
  }
}
