import { isDeepStrictEqual } from 'node:util';
import { msg, type Text } from '../../i18n/phrase';
import type { Answer, Ask } from '../../model/approval';
import type { MessagePart } from '../../model/message';
import type { Gauges } from '../../model/run';
import type { AgentHost, AgentSignal, AgentStart, Delivery } from '../adapter';
import { waitUntil } from '../paste';
import { amendRequest, opensThread } from './amend-request';
import { Approvals, PlanDialog } from './approvals';
import type { CodexArguments } from './arguments';
import { configDirectory } from './config';
import { Conversation } from './conversation';
import { refusedResume } from './failures';
import {
  Notification,
  Opened,
  UsageWindows,
  type Frame,
  type Params,
  type RequestId,
  type Thread,
} from './protocol';
import type { Connection, ConnectionListener } from './relay';
import { Reminder, withoutReminderHook } from './reminder';
import { ThreadOptions } from './thread-options';
import { ToolEvidence } from './tool-evidence';
import { withInheritedTrust } from './trust';
import { tuiCommands, typeCommand } from './tui-commands';
import { checkWindowsSandbox } from './windows-sandbox';

/** Codex opens a conversation within two seconds. After this long, a screen that Devam does not know is in the way. */
const startupMs = 15_000;

/** A command of the TUI's that has begun nothing by now had nothing to do, as `/init` where there is an AGENTS.md. */
const commandMs = 3000;

const startsWork = (method: string) => /^(turn\/start|review\/start|thread\/shellCommand)$/.test(method);

const waitingFor: Record<Ask['kind'], string> = {
  command: String(msg`Codex asks to run a command.`),
  files: String(msg`Codex asks to change files.`),
  plan: String(msg`Codex asks whether to carry out its plan.`),
  questions: String(msg`Codex asks a question.`),
  tool: String(msg`Codex asks to use a tool.`),
  terminal: String(msg`Codex asks something: answer it in the terminal.`),
};

/** The TUI's questions before a conversation, of which the server knows nothing. */
const startupScreens: [RegExp, string][] = [
  [
    /Trust this folder\?|Do you trust|Trust and continue/i,
    String(msg`Codex asks whether to trust this folder: answer it in the terminal.`),
  ],
  [/Sign in with ChatGPT/i, String(msg`Codex asks you to log in: answer it in the terminal.`)],
  [/Hooks need review/i, String(msg`Codex asks you to review its hooks: answer it in the terminal.`)],
  [/enter (to )?(continue|confirm)/i, waitingFor.terminal],
];

interface Launch {
  start: AgentStart;
  args: CodexArguments;
  /** The folders whose trust the run's directory inherits. */
  trustRoots: string[];
}

/** Follows what the TUI and its server say to each other, and tells the keeper. */
export class CodexSession implements ConnectionListener {
  readonly options: ThreadOptions;
  private conversation: Conversation | undefined;
  /** Whether the TUI shows `conversation` now. It does not at the start, or while it reconnects. */
  private phase: 'opening' | 'overdue' | 'open' = 'opening';
  private readonly approvals: Approvals;
  private readonly planDialog: PlanDialog;
  private readonly evidence: ToolEvidence;
  private readonly timer: NodeJS.Timeout;
  /** Those that the TUI opened. Any other thread is a sub-agent's. */
  private readonly topLevelThreads = new Set<string>();
  private gauges: Gauges = {};
  private reported = '';

  constructor(
    private readonly launch: Launch,
    private readonly host: AgentHost,
  ) {
    this.options = new ThreadOptions(launch.start, host);
    this.approvals = new Approvals(host);
    this.planDialog = new PlanDialog(host);
    this.evidence = new ToolEvidence(host.evidence);
    this.timer = setTimeout(() => {
      if (this.phase === 'opening') this.phase = 'overdue';
      this.report();
    }, startupMs).unref();
    host.terminal.onOutput(() => {
      if (this.phase !== 'open' || this.conversation?.plan) this.report();
    });
  }

  get isWorking(): boolean {
    return this.conversation?.working ?? false;
  }

  obstacle(): Text | undefined {
    return this.phase === 'open' ? undefined : msg`Codex has not opened its conversation yet.`;
  }

  async send(parts: MessagePart[]): Promise<Delivery> {
    const [first] = parts;
    if (first?.type === 'command' && tuiCommands.some(({ name }) => name === first.name))
      return this.runInTui(first);
    const delivery = await this.conversation?.send(parts);
    return delivery ?? { state: 'refused', because: msg`Codex had no conversation open.` };
  }

  async steer(parts: MessagePart[]): Promise<Delivery> {
    return (await this.conversation?.steer(parts)) ?? { state: 'deferred' };
  }

  async interrupt(): Promise<void> {
    this.approvals.interrupting(this.conversation?.threadId);
    await this.conversation?.interrupt();
  }

  async answer(approvalId: string, answer: Answer): Promise<void> {
    if (approvalId !== this.planDialog.approvalId) return this.approvals.answer(approvalId, answer);
    this.planDialog.answer(answer);
    // Codex's turn is over by the time it asks, so the person's words start the next one.
    if (answer.decision !== 'deny' || !answer.reason) return;
    const text = answer.reason;
    void this.conversation?.send([{ type: 'text', text }]);
  }

  async onTuiRequest(connection: Connection, method: string, params: Params): Promise<Params | undefined> {
    if (method === 'turn/interrupt') this.approvals.interrupting(params.threadId);
    if (method === 'turn/steer') await this.conversationOf(params)?.passNews();
    if (startsWork(method)) await this.conversationOf(params)?.prepareTurn(method);
    const kept = this.conversationOf(params) && this.options.amend(method, params);
    return (
      (await amendRequest(this.launch.start, this.launch.args, connection, {
        method,
        params: kept ?? params,
      })) ?? kept
    );
  }

  onTuiResponse(id: RequestId, result: unknown): boolean {
    return this.approvals.answeredInTerminal(id, result);
  }

  onServerRequest(connection: Connection, id: RequestId, method: string, params: Params): void {
    this.approvals.asked(connection, id, method, params);
    this.evidence.asked(id, params);
    this.report();
  }

  onServerResponse(
    connection: Connection,
    { method, params }: { method: string; params: Params },
    { result, error }: Frame,
  ) {
    const { start, trustRoots } = this.launch;
    if (error) this.failed(method, params, error.message);
    else if (method === 'config/read') return withInheritedTrust(result, start.directory, trustRoots);
    else if (method === 'hooks/list') return withoutReminderHook(result);
    else if (opensThread(method)) {
      const { thread, cwd } = Opened.safeParse(result).data ?? {};
      if (thread && !thread.parentThreadId) this.topLevelThreads.add(thread.id);
      if (thread && !thread.ephemeral && !thread.parentThreadId) {
        if (cwd) void this.host.evidence.movedTo(cwd);
        if (!this.conversation && process.platform === 'win32')
          void checkWindowsSandbox(connection, this.host);
        this.options.opened(thread.id, connection, { params, result });
        this.opened(connection, thread, method === 'thread/start');
      }
      if (!thread && !this.conversation) {
        const detail = String(
          msg`Devam cannot read this Codex's protocol. Update Devam, then continue the task.`,
        );
        this.host.end({ reason: 'failed', detail });
      }
    }
    return undefined;
  }

  onNotification(frame: Frame): void {
    const windows =
      frame.method === 'account/rateLimits/updated' ? UsageWindows.safeParse(frame.params).data : [];
    if (windows?.length) {
      this.showGauges({ windows });
      this.conversation?.noteLimits(windows);
    }
    const notification = Notification.safeParse(frame).data;
    if (!notification) return;
    this.evidence.onNotification(notification);
    this.approvals.onNotification(notification);
    this.conversation?.onNotification(notification);
    const { method, params } = notification;
    if (method === 'thread/settings/updated') this.options.updated(params.threadId, params.threadSettings);
    if (method === 'thread/tokenUsage/updated') {
      const { last, modelContextWindow: size } = params.tokenUsage;
      if (!this.topLevelThreads.has(params.threadId)) this.conversation?.count(params);
      else if (size && this.conversationOf(params))
        this.showGauges({ context: { used: last.inputTokens + last.outputTokens, size } });
    }
    this.report();
  }

  onClose(connection: Connection): void {
    this.approvals.connectionClosed(connection);
    if (this.conversation?.connection === connection) {
      this.evidence.serverStopped();
      this.phase = 'opening';
      this.timer.refresh();
    }
    this.report();
  }

  private async runInTui({ name, args }: { name: string; args: string }): Promise<Delivery> {
    const { host, conversation } = this;
    if (args) return { state: 'refused', because: msg`Codex's /${name} takes nothing after it.` };
    if (!conversation) return { state: 'deferred' };
    conversation.expectsOwnPrompt = true;
    const isFree = () =>
      this.phase === 'open' && !conversation.working && !this.approvals.oldest && !this.planDialog.approvalId;
    const delivery = await typeCommand(host.terminal, name, isFree);
    const beganTurn = () => conversation.working || !conversation.expectsOwnPrompt;
    if (delivery.state === 'delivered')
      await waitUntil(() => this.conversation !== conversation || beganTurn(), commandMs);
    if (beganTurn()) return delivery;

    conversation.expectsOwnPrompt = false;
    // With no prompt Codex has no turn, so the one that the message opened ends here, once its delivery is recorded.
    if (delivery.state === 'delivered') setImmediate(() => void host.endTurn({ state: 'completed' }));
    return delivery;
  }

  private showGauges(latest: Gauges): void {
    const gauges = { ...this.gauges, ...latest };
    if (!isDeepStrictEqual(gauges, this.gauges)) this.host.signal({ type: 'gauges', ...gauges });
    this.gauges = gauges;
  }

  private conversationOf({ threadId }: Params): Conversation | undefined {
    return this.conversation?.threadId === threadId ? this.conversation : undefined;
  }

  private failed(method: string, params: Params, message: string): void {
    if (startsWork(method)) this.conversationOf(params)?.refused(message);
    // The TUI would stay, showing a conversation that takes no prompts.
    const ours = this.conversation?.threadId ?? this.launch.start.resume;
    if (method !== 'thread/resume' || this.phase === 'open' || params.threadId !== ours) return;
    const ending = refusedResume(message);
    // A conversation with no prompt yet is not on disk, and goes with its server.
    this.host.end(this.conversation ? { ...ending, reason: 'failed' } : ending);
  }

  private opened(connection: Connection, thread: Thread, isNew: boolean): void {
    const { id, name, status } = thread;
    if (this.conversation?.threadId !== id) {
      const reminder = new Reminder(this.launch.start, this.host);
      // `/clear` and `/new` replace a conversation with an empty one.
      reminder.owed = isNew && this.conversation !== undefined;
      this.conversation?.end({ state: 'interrupted' });
      this.conversation = new Conversation(thread, connection, {
        host: this.host,
        reminder,
        options: this.options,
        directory: this.launch.start.directory,
        changed: () => this.report(),
      });
      this.host.signal({
        type: 'conversation',
        providerId: id,
        configDirectory: configDirectory(this.launch.start),
      });
      if (name) this.host.signal({ type: 'title', title: name });
    } else if (this.conversation.connection !== connection) {
      this.conversation.connection = connection;
      const message = String(msg`Codex's app-server stopped during the turn, and was started again.`);
      if (status?.type !== 'active')
        this.conversation.end({ state: 'failed', failure: { kind: 'other', message } });
    }
    this.phase = 'open';
    this.report();
  }

  private report(): void {
    this.planDialog.update(this.conversation?.plan);
    const signal = this.activity();
    if (this.reported === JSON.stringify(signal)) return;
    this.reported = JSON.stringify(signal);
    this.host.signal(signal);
  }

  private activity(): AgentSignal {
    const ask = this.planDialog.approvalId ? 'plan' : this.approvals.oldest?.kind;
    const question = this.phase === 'open' ? ask && waitingFor[ask] : this.startupQuestion();
    if (question) return { type: 'activity', activity: 'waiting', waitingFor: question };
    if (this.phase !== 'open') return { type: 'activity', activity: 'starting' };
    return { type: 'activity', activity: this.isWorking ? 'working' : 'idle' };
  }

  private startupQuestion(): string | undefined {
    const overdue = String(
      msg`Codex has not opened a conversation. If it asks something, answer it in the terminal.`,
    );
    const screen = this.conversation ? '' : this.host.terminal.view().lines.join('\n');
    const question = startupScreens.find(([words]) => words.test(screen))?.[1];
    return question ?? (this.phase === 'overdue' ? overdue : undefined);
  }
}
