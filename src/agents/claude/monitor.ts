import path from 'node:path';
import { msg } from '../../i18n/phrase';
import { messageOf } from '../../model/errors';
import type { Activity } from '../../model/session';
import type { AgentHost, AgentSignal } from '../adapter';
import type { Approvals } from './approvals';
import type { Hook } from './hooks';
import type { PromptTracker } from './prompts';
import { composerOf, openingQuestion } from './screen';
import { isSteady, StatusReader, type Status } from './status';
import { Transcript, type TranscriptEntry } from './transcript';
import type { StatusLine } from './status-line';
import type { TurnTracker } from './turns';
import type { WriteReporter } from './write-reporter';

/** Files are polled, as watchers miss changes on network homes. A change comes with output, which quickens the pace. */
const pace = { startingMs: 5, activeMs: 60, restingMs: 1000, activeForMs: 3000 };
/** A start-up screen is a question once it has stood this long. Before that it may be a banner. */
const questionMs = 1500;

const noHooks = String(
  msg`Claude Code is not calling Devam's hooks: see disableAllHooks, allowManagedHooksOnly and allowedHttpHookUrls in its settings. Answer its approvals in the terminal. Whatever changes during a turn counts as its work.`,
);
const noMcp = String(
  msg`Your organization's settings allow Claude Code no other MCP servers, so it runs without Devam's tools.`,
);
const noStatusFile = String(
  msg`This Claude Code keeps no status file that Devam can read, so interrupts and dialogs are judged from its screen.`,
);

interface Conversation {
  id: string;
  configDirectory: string;
}

/** Watches the status file and the transcript, and reports what they and the hooks add up to. */
export class Monitor {
  activity: Activity = 'starting';
  /** Its first `idle` has stood long enough that no start-up dialog follows. Nothing is typed before. */
  hasBeenReady = false;
  /** No turn and no dialog at the last look. Unlike `activity`, it does not wait for a change to prove steady. */
  resting = false;
  /** In a turn, with no dialog at the last look. */
  steerable = false;
  /** When Claude Code's status was last seen to change. */
  statusChangedAt = 0;
  /** It was started without Devam's MCP server. */
  lacksMcp = false;
  private reader: StatusReader;
  private transcript: Transcript;
  private hooks: 'untried' | 'heard' | 'silent' = 'untried';
  private lostContext = false;
  private namedByPerson = false;
  private readonly reported = new Map([['missing', JSON.stringify({ type: 'missing', signals: [] })]]);
  private timer: NodeJS.Timeout | undefined;
  private outputAt = Date.now();
  private lookedAt = 0;

  constructor(
    private conversation: Conversation,
    private readonly parts: {
      host: AgentHost;
      prompts: PromptTracker;
      turns: TurnTracker;
      writes: WriteReporter;
      approvals: Approvals;
      statusLine: StatusLine;
    },
  ) {
    this.reader = new StatusReader(parts.host.terminal);
    this.transcript = new Transcript(conversation.configDirectory, conversation.id);
    parts.host.terminal.onOutput(() => {
      this.outputAt = Date.now();
      // The person is waiting to hear that it has started.
      if (this.activity === 'starting' && this.outputAt - this.lookedAt >= pace.startingMs) this.poll();
    });
  }

  /** The conversation's id, and whether it can be resumed: one that never had a prompt cannot. */
  get current(): { id: string; isSaved: boolean } {
    return { id: this.conversation.id, isSaved: this.transcript.exists };
  }

  get configDirectory(): string {
    return this.conversation.configDirectory;
  }

  /** What the hooks would have told the model, if they are not being called. It is handed out once. */
  takeUnhookedContext(): string[] {
    if (this.hooks !== 'silent') return [];
    const { host } = this.parts;
    const context = [this.lostContext && host.reminder(), host.takeNews()];
    this.lostContext = false;
    return context.filter((text) => typeof text === 'string');
  }

  start(): void {
    this.stop();
    this.timer = setInterval(() => {
      const active = Date.now() - this.outputAt < pace.activeForMs || this.activity === 'working';
      if (active || Date.now() - this.lookedAt > pace.restingMs) this.poll();
    }, pace.activeMs);
    this.poll();
  }

  /** Its process is about to be replaced. `start` follows the next one. */
  restarting(): void {
    this.stop();
    this.reader = new StatusReader(this.parts.host.terminal);
    this.hasBeenReady = this.resting = this.steerable = false;
    this.report({ type: 'activity', activity: (this.activity = 'starting') });
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  /** A hook names the conversation where the status file does not, and its folder where a wrapper moved that. */
  noteHook({ session_id, transcript_path }: Hook): void {
    this.hooks = 'heard';
    this.parts.host.evidence.reports(true);
    if (this.reader.conversation === undefined && session_id && transcript_path) {
      this.follow({ id: session_id, configDirectory: path.resolve(transcript_path, '../../..') });
    }
    this.poll();
  }

  /** Brings everything up to date, now. */
  poll(): void {
    if (!this.timer) return;
    const { host, prompts, turns, approvals } = this.parts;
    this.lookedAt = Date.now();
    const status = this.reader.read(this.conversation.configDirectory, this.conversation.id);
    try {
      for (const entry of this.transcript.read()) this.take(entry);
      this.follow({ ...this.conversation, id: this.reader.conversation ?? this.conversation.id });
    } catch (error) {
      host.log.warn(`Claude Code's transcript cannot be read: ${messageOf(error)}`);
    }
    this.statusChangedAt = status.seenAt;
    this.hasBeenReady ||= status.state === 'idle' && isSteady(status);
    const gauges = this.parts.statusLine.read(turns.open);
    if (gauges) this.report({ type: 'gauges', ...gauges });
    prompts.caughtUp();
    turns.observe(status);
    approvals.observe(status, turns.open);

    const { id: providerId, configDirectory } = this.conversation;
    this.report({ type: 'conversation', providerId, configDirectory });
    const fileless = this.hasBeenReady && status.source === 'screen';
    const signals = [
      this.hooks === 'silent' && noHooks,
      fileless && noStatusFile,
      this.lacksMcp && noMcp,
    ].filter((signal) => signal !== false);
    this.report({ type: 'missing', signals });
    // The screen cannot tell the echo of a paste from work.
    const free = status.state === 'idle' || (status.state === 'busy' && status.source === 'screen');
    this.steerable = turns.open && status.state !== 'waiting' && !approvals.answerable;
    this.resting = this.hasBeenReady && free && !turns.open && !approvals.answerable;
    const doing = this.activityFor(status);
    if (!doing) return;
    this.activity = doing.activity;
    this.report({ type: 'activity', ...doing });
  }

  /** `undefined` while the status is too fresh to act on. */
  private activityFor(status: Status): { activity: Activity; waitingFor?: string } | undefined {
    const { host, turns, approvals } = this.parts;
    const waiting = (waitingFor: string) => ({ activity: 'waiting' as const, waitingFor });
    if (approvals.answerable) return waiting(String(msg`Claude Code is waiting for your answer.`));
    if (status.state === 'waiting' && status.source === 'screen' && !this.hasBeenReady) {
      const stood = Date.now() - status.seenAt > questionMs;
      return stood ? waiting(openingQuestion(host.terminal.view())) : undefined;
    }
    if (status.state === 'waiting') {
      return isSteady(status)
        ? waiting(String(msg`Claude Code has a dialog open: answer it in the terminal.`))
        : undefined;
    }
    if (turns.open || (status.state === 'busy' && this.hasBeenReady)) return { activity: 'working' };
    if (status.state !== 'idle') return undefined;
    const showsFirstPrompt =
      !this.hasBeenReady && status.source === 'file' && composerOf(host.terminal.view()) === 'empty';
    return isSteady(status) || showsFirstPrompt ? { activity: 'idle' } : undefined;
  }

  private take(entry: TranscriptEntry): void {
    const { prompts, turns, writes, approvals } = this.parts;
    // A prompt's hook comes before its line in the transcript, if it comes at all.
    if (entry.kind === 'prompt' && this.hooks !== 'heard') {
      this.hooks = 'silent';
      void turns.prompted(entry.text);
    }
    if (entry.kind === 'title' && (entry.by === 'person' || !this.namedByPerson)) {
      this.namedByPerson = entry.by === 'person';
      this.report({ type: 'title', title: entry.title });
    }
    if (entry.kind === 'compacted') this.lostContext = true;
    if (entry.kind === 'result') void writes.callOver(entry.callId);
    // A notification that gives a background job's status says that it has ended.
    if (entry.kind === 'queued' && entry.text.includes('<status>')) {
      void writes.jobsEnded((id) => entry.text.includes(`<task-id>${id}</task-id>`));
    }
    prompts.read(entry);
    turns.read(entry);
    approvals.read(entry);
  }

  private follow(next: Conversation): void {
    if (next.id === this.conversation.id && next.configDirectory === this.conversation.configDirectory)
      return;
    if (next.id !== this.conversation.id) this.parts.turns.leave();
    this.lostContext ||= next.id !== this.conversation.id;
    this.conversation = next;
    this.transcript = new Transcript(next.configDirectory, next.id);
    this.namedByPerson = false;
  }

  private report(signal: AgentSignal): void {
    const content = JSON.stringify(signal);
    if (this.reported.get(signal.type) === content) return;
    this.reported.set(signal.type, content);
    this.parts.host.signal(signal);
  }
}
