import { isDeepStrictEqual } from 'node:util';
import type { Adapter, AgentHost, AgentLink, AgentStart } from '../agents/adapter';
import { msg } from '../i18n/phrase';
import { DevamError, messageOf } from '../model/errors';
import { limits } from '../model/limits';
import type { MessagePart } from '../model/message';
import type { RunOptions } from '../model/run';
import type { Activity, Ending } from '../model/session';
import type { Outcome } from '../model/turn';
import { Countdown, withTimeout, type Clock } from '../platform/clock';
import { newId } from '../platform/ids';
import type { Log } from '../platform/log';
import { AgentContext } from './agent-context';
import { MessageQueue } from './message-queue';
import type { OutgoingMessage } from './operations';
import { closingEventsFor, type Spool } from './spool';
import { AgentStatus } from './status';
import type { SessionTerminal } from './terminal/session-terminal';
import { TranscriptFile, transcriptIn } from './transcript';
import type { Turns } from './turns';

/** An agent's report of a turn's end can trail its `idle`, but not by this much. */
const unreportedEndMs = 30_000;
/** An adapter or a pty that will not close must not keep the session from ending. */
const closeMs = 3000;
/** How long a usage limit is taken to last when the agent does not say. The longest limits are weekly. */
const longestLimitMs = 7 * 24 * 60 * 60_000;
const turnFailed = msg`The turn before it failed.`;

interface Parts {
  spool: Spool;
  turns: Turns;
  terminal: SessionTerminal;
  processes: { adopt(pid: number): void; end(): Promise<void> };
  /** The kinds of message part that the agent takes. */
  accepts: MessagePart['type'][];
  idleMs: number;
  clock: Clock;
  log: Log;
}

/** One agent, from its start to its `ended` event. */
export class HostedSession {
  readonly queue: MessageQueue;
  readonly context: AgentContext;
  readonly status: AgentStatus;
  /** Resolves once `ended` is spooled. */
  readonly ended: Promise<void>;
  /** Resolves once the agent's process runs, or has failed to. */
  started: Promise<void> = Promise.resolve();
  private link: AgentLink | undefined;
  private exited: Promise<unknown> | undefined;
  private transcript: TranscriptFile | undefined;
  private ending = false;
  private restarting = false;
  /** The options as the owner last gave them. */
  private options: RunOptions = {};
  /** Set while the agent waits for a usage limit to reset, after which it may go on by itself. */
  private cancelLimitWait: (() => void) | undefined;
  private finish: (ending: Ending) => void = () => undefined;
  private readonly idle: Countdown;
  private readonly unreportedEnd: Countdown;

  constructor(private readonly parts: Parts) {
    this.status = new AgentStatus(parts.spool, parts.turns);
    this.context = new AgentContext(parts.spool);
    this.queue = new MessageQueue({
      ...parts,
      context: this.context,
      status: this.status,
      changed: () => this.changed(),
    });
    this.ended = new Promise<Ending>((resolve) => (this.finish = resolve)).then((why) => this.shutDown(why));
    this.idle = new Countdown(parts.clock, parts.idleMs, () => this.end({ reason: 'idle' }));
    this.unreportedEnd = new Countdown(
      parts.clock,
      unreportedEndMs,
      () => void this.endTurn({ state: 'interrupted' }),
    );
  }

  /** The running agent. */
  get agent(): AgentLink {
    if (this.link && !this.ending) return this.link;
    throw new DevamError(
      'conflict',
      this.ending ? msg`The session is ending.` : msg`The agent is still starting.`,
    );
  }

  /** A session that is ending would take a message and never deliver it. */
  requireLive(): void {
    if (this.ending) throw new DevamError('conflict', msg`The session is ending.`);
  }

  async outlasts(ms: number): Promise<boolean> {
    await withTimeout(ms, this.exited ?? this.ended);
    return !this.ending;
  }

  /** The owner sends the options with every update. A repeat must not undo a change that was made in the agent since. */
  async configure(options: RunOptions): Promise<void> {
    if (isDeepStrictEqual(options, this.options)) return;
    this.options = options;
    await this.started;
    this.link?.configure?.(options);
  }

  /** Never rejects: a failure to start is the session's ending. */
  start(adapter: Adapter, start: AgentStart, first: OutgoingMessage | undefined): Promise<void> {
    this.options = start.options;
    return (this.started = this.launch(adapter, start, first));
  }

  private async launch(
    adapter: Adapter,
    start: AgentStart,
    first: OutgoingMessage | undefined,
  ): Promise<void> {
    try {
      if (first) this.queue.add(first);
      const link = await adapter(
        { ...start, first: first?.attached?.length ? undefined : first?.text },
        this.host(start),
      );
      if (this.ending) {
        await link.close?.();
        return;
      }
      this.link = link;
      if (first && link.tookFirst) await this.queue.deliverAtStart(first, () => this.spawn(link, start));
      else this.spawn(link, start);
      this.queue.connect(link);
      this.changed();
    } catch (error) {
      this.end({ reason: 'failed', detail: messageOf(error) });
    }
  }

  /** The first reason given is the one recorded. */
  end(ending: Ending): void {
    this.ending = true;
    this.queue.close();
    this.waitForLimit(undefined);
    this.changed();
    this.finish(ending);
  }

  /** Looks at everything afresh, once the caller has finished what it is doing. */
  changed(): void {
    queueMicrotask(() => {
      const { turns, terminal } = this.parts;
      this.queue.advance();
      if (!this.ending) this.status.publish();
      const resting = !this.ending && this.status.activity === 'idle' && !this.status.delivering;
      this.unreportedEnd.runWhile(resting && this.status.receptive && turns.isOpen);
      const isWanted = turns.isOpen || !this.queue.isEmpty || terminal.isAttached || this.cancelLimitWait;
      this.idle.runWhile(resting && this.status.receptive && !isWanted);
    });
  }

  private spawn(link: AgentLink, start: AgentStart, command = link.command): void {
    if (this.ending) throw new DevamError('conflict', 'The session was stopped while it started.');
    const { terminal, processes } = this.parts;
    if (!command) {
      terminal.show('This agent has no terminal. Follow it on its task page.\r\n');
      return link.started(undefined);
    }
    const environment = { ...start.environment, ...command.environment };
    const { pid, exited } = terminal.spawn(command, start.directory, environment);
    processes.adopt(pid);
    this.exited = exited
      .then((exitCode) => {
        if (this.restarting) return;
        const screen = terminal.view().lines.join('\n').trim();
        const fallback = this.ending ? undefined : link.fallback?.(screen);
        if (fallback) this.spawn(link, start, fallback);
        else
          this.end({
            reason: exitCode === 0 ? 'quit' : 'failed',
            ...link.ending?.(exitCode, screen),
            exitCode,
          });
      })
      .catch((error: unknown) => this.end({ reason: 'failed', detail: messageOf(error) }));
    link.started(pid);
  }

  private host(start: AgentStart): AgentHost {
    const { spool, turns, terminal, processes, clock, log } = this.parts;
    const transcript = () => {
      const file = turns.openId && transcriptIn(start.scratch, turns.openId);
      if (!file) return undefined;
      if (this.transcript?.file !== file) this.transcript = new TranscriptFile(file, log);
      return this.transcript;
    };
    return {
      signal: (signal) => {
        if (signal.type === 'activity' && signal.activity === 'working') this.queue.noteAgentBegan();
        this.status.hear(signal);
        if (signal.type === 'asked' && this.link && !this.link.command)
          transcript()?.set(signal.approvalId, { type: 'approval', approval: signal.approvalId });
        const spooled = signal.type !== 'activity' && spool.add(signal);
        if (spooled && signal.type === 'settled') this.context.noteAnswer(signal.answer, spooled);
        if (!this.ending) this.status.publish();
        this.changed();
      },
      beginTurn: async () => {
        if (this.ending) return;
        this.queue.noteAgentBegan();
        this.changed();
        await turns.begin();
      },
      endTurn: (outcome) => this.endTurn(outcome),
      typed: (text) => {
        const spooled = spool.add({
          type: 'typed',
          messageId: newId(),
          text: text.slice(0, limits.messageBytes),
        });
        this.context.noteWords(text, spooled);
      },
      takeNews: () => this.context.takeNews(),
      reminder: () => this.context.reminder(),
      adopt: (pid) => processes.adopt(pid),
      restart: async (command) => {
        this.restarting = true;
        await Promise.all([processes.end(), this.exited]);
        this.restarting = false;
        if (this.link && !this.ending) this.spawn(this.link, start, command);
      },
      end: (ending) => this.end(ending),
      evidence: turns.evidence,
      get transcript() {
        return transcript();
      },
      terminal,
      clock,
      log,
    };
  }

  private endTurn(outcome: Outcome): Promise<void> {
    const { turns, clock } = this.parts;
    const { state, failure } = outcome;
    const hitLimit = failure?.kind === 'usage-limit';
    if (turns.isOpen) {
      const resetsInMs = failure?.resetsAt === undefined ? longestLimitMs : failure.resetsAt - clock.now();
      this.waitForLimit(hitLimit ? resetsInMs : undefined);
      if (state === 'failed') this.queue.hold(hitLimit ? msg`The agent hit its usage limit.` : turnFailed);
    }
    this.changed();
    this.transcript?.flush();
    return turns.end(outcome);
  }

  private waitForLimit(ms: number | undefined): void {
    this.cancelLimitWait?.();
    this.cancelLimitWait = undefined;
    if (ms === undefined || this.ending) return;
    this.cancelLimitWait = this.parts.clock.after(Math.max(0, ms), () => {
      this.cancelLimitWait = undefined;
      this.changed();
    });
  }

  private async shutDown(ending: Ending): Promise<void> {
    const { spool, turns, processes, log } = this.parts;
    const warn = (error: unknown) => log.warn(`While ending: ${messageOf(error)}`);
    await processes.end().catch(warn);
    await withTimeout(closeMs, Promise.all([this.exited, this.link?.close?.()])).catch(warn);
    const crashedAtWork = ending.reason === 'failed' && this.status.activity === 'working';
    if (crashedAtWork) this.queue.hold(turnFailed);
    for (const event of closingEventsFor(await spool.unfinishedEvents())) void spool.add(event);
    this.transcript?.flush();
    await turns.endLast(outcomeAtExit(ending, this.status.activity));
    await spool.add({ type: 'ended', ending });
  }
}

function outcomeAtExit({ reason, detail }: Ending, activity: Activity): Outcome {
  if (reason === 'failed')
    return { state: 'failed', failure: { kind: 'other', message: detail ?? 'It crashed.' } };
  // With no signals a turn lasts until the exit, so the exit does not cut it short.
  return { state: activity === 'unknown' && reason !== 'lost' ? 'completed' : 'interrupted' };
}
