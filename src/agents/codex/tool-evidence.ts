import type { Evidence } from '../evidence';
import { pathsOf, type Item, type Notification, type Params, type RequestId } from './protocol';
import { isOwnHook } from './reminder';

/**
 * Codex cannot be held within a turn. It announces a command only after watching it for 150 ms, and a quick one that the
 * sandbox stopped halfway not at all. So a command counts as having begun up to this long before Devam hears of it.
 */
const lateMs = 500;

interface Command {
  id: string;
  threadId: string;
  line?: string;
}

/** Tells the keeper what Codex's patches wrote and when anything else of Codex's ran, sub-agents' work included. */
export class ToolEvidence {
  private readonly running = new Map<unknown, Command>();
  /** The command that each open request for approval holds back. */
  private readonly held = new Map<RequestId, Command>();
  /** For each thread in a turn, whether an item has shown what came of its latest request to the model. */
  private readonly explained = new Map<string, boolean>();

  constructor(private readonly evidence: Evidence) {
    evidence.reports(true);
  }

  onNotification({ method, params }: Notification): void {
    const { threadId } = params;
    if (method === 'turn/started') this.explained.set(threadId, false);
    if (method === 'item/started') this.itemStarted(threadId, params.item, params.startedAtMs);
    if (method === 'item/completed') this.itemCompleted(threadId, params.item);
    if (method === 'hook/started' && !isOwnHook(params.run))
      this.begin({ id: `${threadId} ${params.run.id}`, threadId });
    if (method === 'hook/completed') this.end(`${threadId} ${params.run.id}`);
    if (method === 'serverRequest/resolved') this.release(params.requestId);
    // It follows each request to the model, once that request's tool calls have returned.
    if (method === 'thread/tokenUsage/updated' && this.explained.has(threadId)) {
      if (!this.explained.get(threadId)) this.justRan({ id: threadId, threadId });
      this.explained.set(threadId, false);
    }
    if (method === 'turn/completed') {
      this.explained.delete(threadId);
      // After any other ending, what still runs is a background job.
      if (params.turn.status === 'interrupted') this.endAll((command) => command.threadId === threadId);
    }
  }

  /** A command does not run while it waits for approval, and the person may well edit files meanwhile. */
  asked(requestId: RequestId, { itemId }: Params): void {
    const command = this.running.get(itemId);
    if (!command) return;
    this.held.set(requestId, command);
    this.end(command.id);
  }

  serverStopped(): void {
    this.endAll(() => true);
    this.held.clear();
  }

  private itemStarted(threadId: string, item: Item, at: number | undefined): void {
    if (item.type === 'fileChange') void this.evidence.willEdit(pathsOf(item.changes));
    if (item.type === 'commandExecution') this.begin({ id: item.id, threadId, line: item.command }, at);
    if (item.type === 'mcpToolCall') this.begin({ id: item.id, threadId }, at);
    const precedesCalls =
      item.type === 'userMessage' || (item.type === 'agentMessage' && item.phase === 'commentary');
    if (!precedesCalls && this.explained.has(threadId)) this.explained.set(threadId, true);
  }

  private itemCompleted(threadId: string, item: Item): void {
    if (item.type === 'commandExecution' || item.type === 'mcpToolCall') this.end(item.id);
    if (item.type !== 'fileChange') return;
    const paths = pathsOf(item.changes);
    if (item.status === 'completed') void this.evidence.edited(paths);
    // It may have written some of its files before it failed.
    if (item.status === 'failed') this.justRan({ id: item.id, threadId, line: paths.join(' ') });
  }

  private release(requestId: RequestId): void {
    const command = this.held.get(requestId);
    this.held.delete(requestId);
    if (command) this.begin(command);
  }

  private justRan(command: Command): void {
    this.begin(command);
    this.end(command.id);
  }

  private begin(command: Command, announcedAt = Date.now()): void {
    this.running.set(command.id, command);
    void this.evidence.commandBegan(command.id, { line: command.line, since: announcedAt - lateMs });
  }

  private end(id: string): void {
    if (this.running.delete(id)) void this.evidence.commandEnded(id);
  }

  private endAll(isOver: (command: Command) => boolean): void {
    for (const command of this.running.values()) if (isOver(command)) this.end(command.id);
  }
}
