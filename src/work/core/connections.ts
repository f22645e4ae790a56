import type { Notice, OwnerEvent } from '../../contract/events';
import { accessOf, type Caller } from '../../contract/operations/callers';
import type { Language } from '../../i18n/languages';
import type { AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';

/** One connected caller. */
export interface Connection {
  caller: Caller;
  /** Resolves when the caller has taken the event, or is gone. */
  send(event: OwnerEvent): Promise<void>;
  window?: { focused: boolean; focusedAt: number; watching?: { task: number; run: number } };
}

/** Changes that one visitor has yet to hear of. */
interface Backlog {
  tasks: Set<number> | 'all';
  sending: boolean;
}

/** Past this many tasks it is cheaper for a surface to read everything again. */
const mostNamed = 100;

/** Everyone who is connected, and what each must be told. */
export class Connections {
  private readonly visitors = new Map<Connection, Backlog>();

  join(connection: Connection): () => void {
    this.visitors.set(connection, { tasks: new Set(), sending: false });
    return () => void this.visitors.delete(connection);
  }

  changed(task: number | undefined): void {
    for (const [visitor, backlog] of this.visitors) {
      if (!visitor.caller.listens) continue;
      const named = backlog.tasks !== 'all' && backlog.tasks.size < mostNamed && task !== undefined;
      backlog.tasks = named ? new Set([...(backlog.tasks as Set<number>), task]) : 'all';
      if (!backlog.sending) void this.drain(visitor, backlog);
    }
  }

  /** Whether the person has this run's terminal in front of them. */
  isWatched(task: number, run: number): boolean {
    return [...this.visitors.keys()].some(
      ({ window }) => window?.focused && window.watching?.task === task && window.watching.run === run,
    );
  }

  /** Tells the window that the person used last. */
  notify(notice: Notice): void {
    void this.lastWindow()?.send({ type: 'notice', notice });
  }

  /** The language of the window that `notify` would tell. */
  noticeLanguage(): Language {
    return this.lastWindow()?.caller.language ?? 'en';
  }

  private lastWindow(): Connection | undefined {
    return [...this.visitors.keys()]
      .filter(({ caller }) => caller.channel === 'editor' && caller.listens)
      .sort((a, b) => (b.window?.focusedAt ?? 0) - (a.window?.focusedAt ?? 0))[0];
  }

  /** One event is in flight at a time, so a stalled visitor costs a set of numbers and no more. */
  private async drain(connection: Connection, backlog: Backlog): Promise<void> {
    backlog.sending = true;
    // Lets the operation that made the change finish its other commits first.
    await Promise.resolve();
    while (backlog.tasks === 'all' || backlog.tasks.size > 0) {
      const tasks = backlog.tasks === 'all' ? undefined : [...backlog.tasks];
      backlog.tasks = new Set();
      await connection.send({ type: 'changed', tasks });
    }
    backlog.sending = false;
  }
}

export function isRemote(caller: Caller): boolean {
  const access = accessOf(caller);
  return access !== 'desk' && access !== 'run';
}

/** Where Devam cannot see what an agent is doing, a message could be a command. That is for the desk only. */
export function requireReachable(agent: AgentTraits, caller: Caller): void {
  if (isRemote(caller) && agent.takesMessages !== 'signals') throw unreachableFromAfar(agent.name);
}

export function unreachableFromAfar(agentName: string): DevamError {
  const cause = `Devam cannot tell what ${agentName} is doing, so a message could run as a command.`;
  return new DevamError('refused', `${cause} Use the editor or the command line for it.`);
}
