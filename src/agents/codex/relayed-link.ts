import { messageOf } from '../../model/errors';
import type { Ending } from '../../model/session';
import type { AgentHost, AgentLink, AgentStart } from '../adapter';
import { AppServer } from './app-server';
import { shareArguments } from './command-lines';
import { endingOf } from './ending';
import { Follower } from './follower';
import { Line } from './line';
import { openRelay } from './relay';

/**
 * Codex as a server and a TUI, with Devam between them. From there it sees every prompt before the server does, so it
 * can hold one for the checkpoint, and it knows whose answer to a dialog came first.
 */
export async function relayedLink(start: AgentStart, host: AgentHost): Promise<AgentLink> {
  const shares = shareArguments(start);
  const server = new AppServer(start, shares.server, host);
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
    (await server.connect()).destroy();
    const follower = new Follower(start, shares, host, giveUp);
    const relay = await openRelay({
      connect: () => server.connect(),
      joined: (tui, upstream) => new Line(tui, upstream, follower, host.log),
      failed: (error) =>
        giveUp({ reason: 'failed', detail: `${messageOf(error)}\nContinue the task to resume it.` }),
    });
    return {
      command: { file: start.command.file, args: shares.tui(relay.address) },
      started: (pid) => void (tuiPid = pid),
      obstacle: () => follower.obstacle(),
      deliver: (text) => follower.deliver(text),
      interrupt: () => follower.interrupt(),
      answer: (approvalId, answer) => Promise.resolve().then(() => follower.answer(approvalId, answer)),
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
