import type { Notice, OwnerEvent } from '../../contract/events';
import { accessOf, type Caller } from '../../contract/operations/callers';
import { msg, translate, type Text } from '../../i18n/phrase';
import type { AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { Launch } from '../../model/session';
import { Listeners } from '../../platform/listeners';

/** One connected caller. */
export interface Connection {
  caller: Caller;
  /** Resolves when the caller has taken the event, or is gone. */
  send(event: OwnerEvent): Promise<void>;
  window?: { focused: boolean; focusedAt: number; watching?: { task: number; run: number } };
}

/** Changes that one connection has yet to hear of. */
interface Backlog {
  tasks: Set<number> | 'all';
  sending: boolean;
}

/** Past this many tasks it is cheaper for a surface to read everything again. */
const mostNamed = 100;

/** Everyone who is connected, and what each must be told. */
export class Connections {
  private readonly backlogs = new Map<Connection, Backlog>();

  /** Every notice, whether or not a window is there to show it. */
  readonly noticed = new Listeners<{ notice: Omit<Notice, 'text'>; text: Text }>();

  join(connection: Connection): () => void {
    this.backlogs.set(connection, { tasks: new Set(), sending: false });
    return () => void this.backlogs.delete(connection);
  }

  changed(task: number | undefined): void {
    for (const [connection, backlog] of this.backlogs) {
      if (!connection.caller.listens) continue;
      const named = backlog.tasks !== 'all' && backlog.tasks.size < mostNamed && task !== undefined;
      backlog.tasks = named ? new Set([...(backlog.tasks as Set<number>), task]) : 'all';
      if (!backlog.sending) void this.drain(connection, backlog);
    }
  }

  /** Whether the person has this run's terminal in front of them. */
  isWatched(task: number, run: number): boolean {
    return [...this.backlogs.keys()].some(
      ({ window }) => window?.focused && window.watching?.task === task && window.watching.run === run,
    );
  }

  /** Tells the window that the person used last. */
  notify(notice: Omit<Notice, 'text'>, text: Text): void {
    this.noticed.emit({ notice, text });
    const [window] = [...this.backlogs.keys()]
      .filter(({ caller }) => caller.channel === 'editor' && caller.listens)
      .sort((a, b) => (b.window?.focusedAt ?? 0) - (a.window?.focusedAt ?? 0));
    void window?.send({
      type: 'notice',
      notice: { ...notice, text: translate(text, window.caller.language) },
    });
  }

  /** One event is in flight at a time, so a stalled client costs a set of numbers and no more. */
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

/** Tells a caller how its slow request `id` is going. */
export function progressTo(connection: Connection, id: string): (text: Text) => void {
  return (text) =>
    void connection.send({ type: 'progress', id, text: translate(text, connection.caller.language) });
}

export function isRemote(caller: Caller): boolean {
  const access = accessOf(caller);
  return access !== 'desk' && access !== 'run';
}

/** Where Devam cannot see what an agent is doing, a message could run as a command. Only a local caller may risk that. */
export function requireReachable(agent: AgentTraits, caller: Caller, launch?: Launch): void {
  if (isRemote(caller) && (agent.takesMessages !== 'signals' || launch?.activity === 'unknown'))
    throw new DevamError(
      'refused',
      msg`Devam cannot tell what ${agent.name} is doing, so a message could run as a command. Use the editor or the command line for it.`,
    );
}
