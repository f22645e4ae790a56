import type { Answer, Ask } from '../../model/approval';
import type { Ending } from '../../model/session';
import type { AgentHost, AgentSignal, AgentStart, Delivery } from '../adapter';
import { amendRequest, opensThread } from './amend-request';
import { Approvals } from './approvals';
import type { Shares } from './command-lines';
import { configDirectory } from './config-directory';
import { Conversation } from './conversation';
import { dialogOn } from './dialog-on';
import { refusedResume } from './ending';
import type { Line, LineListener } from './line';
import { PlanDialog } from './plan-dialog';
import { Notice, Opened, type Frame, type Params, type RequestId, type Thread } from './protocol';

import { tell } from './tell';

/** Codex opens a conversation within two seconds. After this long, a screen that Devam does not know is in the way. */
const patienceMs = 15_000;

const startsWork = (method: string) => /^(turn\/start|review\/start|thread\/shellCommand)$/.test(method);
const carriesPrompt = (method: string) => /^turn\/(start|steer)$/.test(method);

const asking: Record<Ask['kind'], string> = {
  command: 'Codex asks to run a command.',
  files: 'Codex asks to change files.',
  plan: 'Codex asks whether to carry out its plan.',
  questions: 'Codex asks a question.',
  tool: 'Codex asks to use a tool.',
  terminal: 'Codex asks something: answer it in the terminal.',
};

interface Trouble {
  /** The session cannot go on. */
  giveUp(ending: Ending): void;
  /** The two speak a version that cannot be followed. The follower reports no activity from then on. */
  unreadable(): void;
}

/** Follows what the TUI and its server say to each other, and tells the keeper. */
export class Follower implements LineListener {
  private conversation: Conversation | undefined;
  /** Whether the TUI shows `conversation` now. It does not at the start, or while it reconnects. */
  private phase: 'opening' | 'overdue' | 'open' | 'unreadable' = 'opening';
  private readonly approvals: Approvals;
  private readonly planDialog: PlanDialog;
  private readonly timer: NodeJS.Timeout;
  private reported = '';

  constructor(
    private readonly start: AgentStart,
    private readonly shares: Shares,
    private readonly host: AgentHost,
    private readonly trouble: Trouble,
  ) {
    this.approvals = new Approvals(host);
    this.planDialog = new PlanDialog(host);
    this.timer = setTimeout(() => {
      if (this.phase === 'opening') this.phase = 'overdue';
      this.report();
    }, patienceMs).unref();
    host.terminal.onOutput(() => {
      if (this.phase !== 'open' || this.conversation?.plan) this.report();
    });
  }

  obstacle(): string | undefined {
    return this.phase === 'open' ? undefined : 'Codex has not opened its conversation yet.';
  }

  async deliver(text: string): Promise<Delivery> {
    const delivery = await this.conversation?.deliver(text);
    return delivery ?? { state: 'unconfirmed', because: 'Codex had no conversation open.' };
  }

  async interrupt(): Promise<void> {
    this.approvals.interrupting(this.conversation?.threadId);
    await this.conversation?.interrupt();
  }

  async answer(approvalId: string, answer: Answer): Promise<void> {
    if (approvalId !== this.planDialog.approvalId) return this.approvals.answer(approvalId, answer);
    this.planDialog.answer(answer);
    if (this.conversation && answer.decision === 'deny' && answer.reason) {
      await tell(this.conversation.line, this.conversation.threadId, `I declined the plan: ${answer.reason}`);
    }
  }

  async tuiAsks(_line: Line, method: string, params: Params): Promise<Params | undefined> {
    if (method === 'turn/interrupt') this.approvals.interrupting(params.threadId);
    const amended = amendRequest(this.start, this.shares, method, params);
    const conversation = this.conversationOf(params);
    if (conversation && startsWork(method)) return conversation.hold(amended ?? params);
    return conversation && method === 'turn/steer' ? conversation.withNews(params) : amended;
  }

  tuiAnswers(_line: Line, id: RequestId, result: unknown): void {
    this.approvals.answeredInTerminal(id, result);
  }

  serverAsks(line: Line, id: RequestId, method: string, params: Params): void {
    if (this.phase !== 'unreadable') this.approvals.asked(line, id, method, params);
    this.report();
  }

  serverAnswers(
    line: Line,
    { method, params }: { method: string; params: Params },
    { result, error }: Frame,
  ) {
    if (error) {
      if (startsWork(method)) this.conversationOf(params)?.refused(error.message);
      // The TUI would stay, showing a conversation that takes no prompts.
      const ours = this.conversation?.threadId ?? this.start.resume;
      if (method === 'thread/resume' && this.phase !== 'open' && params.threadId === ours) {
        const ending = refusedResume(error.message);
        // A conversation with no prompt yet is not on disk, and goes with its server.
        this.trouble.giveUp(this.conversation ? { ...ending, reason: 'failed' } : ending);
      }
    } else if (opensThread(method)) {
      const thread = Opened.safeParse(result).data?.thread;
      if (this.phase === 'unreadable') return;
      if (thread && !thread.ephemeral && !thread.parentThreadId) this.opened(line, thread);
      if (!thread && !this.conversation) {
        this.phase = 'unreadable';
        this.trouble.unreadable();
      }
    } else if (carriesPrompt(method)) {
      this.conversationOf(params)?.accepted(params);
    }
  }

  serverTells(frame: Frame): void {
    const notice = Notice.safeParse(frame).data;
    if (!notice) return;
    this.approvals.notice(notice);
    this.conversation?.notice(notice);
    this.report();
  }

  closed(line: Line): void {
    this.approvals.lineClosed(line);
    if (this.conversation?.line === line) {
      this.phase = 'opening';
      this.timer.refresh();
    }
    this.report();
  }

  private conversationOf({ threadId }: Params): Conversation | undefined {
    return this.conversation?.threadId === threadId ? this.conversation : undefined;
  }

  private opened(line: Line, { id, name, status }: Thread): void {
    if (this.conversation?.threadId !== id) {
      this.conversation?.end({ state: 'interrupted' });
      this.conversation = new Conversation(id, line, this.host, () => this.report());
      this.host.signal({
        type: 'conversation',
        providerId: id,
        configDirectory: configDirectory(this.start),
      });
      if (name) this.host.signal({ type: 'title', title: name });
    } else if (this.conversation.line !== line) {
      this.conversation.line = line;
      const message = "Codex's app-server stopped during the turn, and was started again.";
      if (status?.type !== 'active')
        this.conversation.end({ state: 'failed', failure: { kind: 'other', message } });
    }
    this.phase = 'open';
    this.report();
  }

  private report(): void {
    if (this.phase === 'unreadable') return;
    this.planDialog.look(this.conversation?.plan);
    const signal = this.activity();
    if (this.reported === JSON.stringify(signal)) return;
    this.reported = JSON.stringify(signal);
    this.host.signal(signal);
  }

  private activity(): AgentSignal {
    const ask = this.planDialog.approvalId ? 'plan' : this.approvals.oldest?.kind;
    const waitingFor = this.phase === 'open' ? ask && asking[ask] : this.inTheWay();
    if (waitingFor) return { type: 'activity', activity: 'waiting', waitingFor };
    if (this.phase !== 'open') return { type: 'activity', activity: 'starting' };
    return { type: 'activity', activity: this.conversation?.working ? 'working' : 'idle' };
  }

  private inTheWay(): string | undefined {
    const overdue = 'Codex has not opened a conversation. If it asks something, answer it in the terminal.';
    const screen = this.conversation ? undefined : dialogOn(this.host.terminal.view().lines);
    return screen ?? (this.phase === 'overdue' ? overdue : undefined);
  }
}
