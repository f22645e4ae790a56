import { messageOf } from '../../model/errors';
import type { Ending } from '../../model/session';
import type { AgentHost, AgentLink, AgentStart } from '../adapter';
import { AppServer } from './app-server';
import { shareArguments } from './command-lines';
import { endingOf } from './ending';
import type { Endpoint } from './endpoint';
import { Follower } from './follower';
import { Line } from './line';
import { startPasting, type Pasting } from './pasting';
import { openRelay } from './relay';

/** Only the TUI has it. Commands are run by the server, so the model never sees it. */
const tokenVariable = 'DEVAM_CODEX_TOKEN';

/**
 * Codex as a server and a TUI, with Devam between them. From there it sees every prompt before the server does, so it
 * can hold one for the checkpoint, and it knows whose answer to a dialog came first.
 */
export async function relayedLink(
  start: AgentStart,
  host: AgentHost,
  newEndpoint: () => Promise<Endpoint>,
): Promise<AgentLink> {
  const shares = shareArguments(start);
  const server = new AppServer(start, shares.server, await newEndpoint(), host);
  let tuiPid: number | undefined;
  let verdict: Ending | undefined;
  let pasting: Pasting | undefined;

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
    const follower = new Follower(start, shares, host, {
      giveUp,
      unreadable() {
        pasting = startPasting(start, host, "Devam cannot read this Codex's signals. Update Devam.");
      },
    });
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
      busy: () => pasting?.busy() ?? false,
      obstacle: () => (pasting ?? follower).obstacle(),
      deliver: (text) => (pasting ?? follower).deliver(text),
      interrupt: () => (pasting ?? follower).interrupt(),
      answer: (approvalId, answer) => follower.answer(approvalId, answer),
      ending: (exitCode, screen) => verdict ?? endingOf(exitCode, screen, start.resume),
      async close() {
        tuiPid = undefined;
        relay.close();
        server.close();
        await pasting?.close();
      },
    };
  } catch (error) {
    server.close();
    throw error;
  }
}
