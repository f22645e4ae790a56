import {
  RequestError,
  type ContentBlock,
  type InitializeResponse,
  type McpServer,
  type SessionNotification,
  type SessionUpdate,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { joined, msg, type Text } from '../../i18n/phrase';
import { DevamError, messageOf, parse } from '../../model/errors';
import type { MessagePart } from '../../model/message';
import type { Failure } from '../../model/turn';
import type { AgentHost, AgentStart } from '../adapter';
import { connect, failureOf, type Connection } from './connection';
import type { AcpAgent } from './definition';
import { SessionOptions } from './options';
import { blockOf } from './prompt';
import type { AcpTurn } from './turn';

/** Of what an agent got wrong, this many things are shown. */
const mostFaults = 3;
/** A context that shrinks below this share of its size was compacted. */
const compactedShare = 0.7;

/** An agent's process, the conversation that is open in it, and what the agent reports of that as a whole. */
export class AcpSession {
  connection!: Connection;
  /** Unset until it is open, and for good if it could not be opened. */
  conversation: { id: string; options: SessionOptions } | undefined;
  /** Takes the updates and requests that are not about the whole conversation. */
  turn: AcpTurn | undefined;
  /** The agent may have lost what it was told about its task. */
  needsReminder = false;
  /** The conversation's cost so far. That of a resumed one is not known at first. */
  costUsd: number | undefined;
  private greeting: Partial<InitializeResponse> = {};
  private readonly faults = new Set<string>();
  private contextUsed = 0;

  constructor(
    private readonly agent: AcpAgent,
    private readonly start: AgentStart,
    private readonly host: AgentHost,
  ) {}

  /** Starts the agent, with a new conversation or the one to resume. If the agent refuses, the host is told to end. */
  async open(): Promise<void> {
    const { agent, start, host } = this;
    if (start.readOnly && !agent.review)
      throw new DevamError('refused', `${agent.name} cannot be held read-only.`);
    this.connection = await connect(agent, start, {
      clock: host.clock,
      onSpawn: (pid) => host.adopt(pid),
      onUpdate: (notification) => this.onUpdate(notification),
      onPermission: async (request, withdrawn) =>
        this.turn?.ask(request, withdrawn) ?? { outcome: { outcome: 'cancelled' } },
      onFault: (fault) => this.onFault(fault),
    });
    try {
      this.greeting = await this.connection.initialize();
      await this.openConversation();
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      const { kind, message } = this.explained(failureOf(error));
      const detail = kind === 'log-in' ? message : `${agent.name} could not open a conversation: ${message}`;
      host.end({ reason: 'failed', detail, logIn: kind === 'log-in' || undefined });
      return;
    }
    void this.connection.ended.then(({ exitCode, detail }) => {
      const next = msg`Continue the task to start it again.`;
      if (exitCode === 0 && !this.turn) host.end({ reason: 'quit', exitCode });
      else host.end({ reason: 'failed', exitCode, detail: `${String(detail)}\n${String(next)}` });
    });
  }

  /** A message's parts, in the forms that this agent takes. */
  blocksOf(parts: MessagePart[]): Promise<ContentBlock[]> {
    const takes = this.greeting.agentCapabilities?.promptCapabilities;
    return Promise.all(parts.map((part) => blockOf(part, takes)));
  }

  /** A failure to log in, with the agent's own way to do that. */
  explained(failure: Failure): Failure {
    if (failure.kind !== 'log-in') return failure;
    const { name, command, logIn } = this.agent;
    const ways = this.greeting.authMethods?.map((way) => way.description ?? way.name).join('; ');
    const how =
      !logIn && ways
        ? msg`Log in its own way (${ways}), then continue the task.`
        : msg`Run "${[command, ...(logIn ?? [])].join(' ')}" in a terminal and log in, then continue the task.`;
    const message = joined([msg`You are not logged in to ${name}.`, how, msg`It said: ${failure.message}`]);
    return { ...failure, message: String(message) };
  }

  private async openConversation(): Promise<void> {
    const { agent, start, host, connection } = this;
    const { loadSession, sessionCapabilities, mcpCapabilities } = this.greeting.agentCapabilities ?? {};
    const takesAddDirs = Boolean(sessionCapabilities?.additionalDirectories);
    const place = {
      cwd: start.directory,
      mcpServers: serversOf(start, mcpCapabilities?.http),
      additionalDirectories: takesAddDirs ? start.addDirs : undefined,
    };
    if (start.addDirs?.length && !takesAddDirs && !agent.takesAddDirs)
      this.onFault(
        msg`${agent.name} cannot be given further directories. It reaches them only if it may already.`,
      );

    // Loading also replays the whole conversation, which Devam has no use for.
    const reopen = sessionCapabilities?.resume ? 'session/resume' : loadSession ? 'session/load' : undefined;
    let id = start.resume;
    let opened: unknown;
    if (id === undefined) {
      opened = await connection.request('session/new', place);
      id = parse(z.object({ sessionId: z.string() }), opened, `The answer of ${agent.name}`).sessionId;
      this.costUsd = 0;
    } else {
      try {
        if (!reopen) throw RequestError.methodNotFound('session/load');
        opened = await connection.request(reopen, { ...place, sessionId: id });
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
        // Agents have no common way to say that a conversation is gone. If it is the log-in, a new one fails too.
        if (failureOf(error).kind === 'log-in') await connection.request('session/new', place);
        host.end({ reason: 'forgotten', detail: failureOf(error).message });
        return;
      }
    }
    this.conversation = { id, options: new SessionOptions(agent, { connection, sessionId: id }, opened) };
    if (reopen) host.signal({ type: 'conversation', providerId: id });
  }

  private onUpdate({ sessionId, update }: SessionNotification): void {
    // Before the conversation is open, updates are the replay of its past.
    if (sessionId !== this.conversation?.id || this.agent.isInternal?.(update)) return;
    try {
      if (!this.takeSessionUpdate(update)) this.turn?.take(update);
    } catch (error) {
      this.host.log.warn(`An update of ${this.agent.name}: ${messageOf(error)}`);
    }
  }

  /** False for an update that belongs to the turn. */
  private takeSessionUpdate(update: SessionUpdate): boolean {
    const { host } = this;
    switch (update.sessionUpdate) {
      case 'usage_update': {
        const { used, size, cost } = update;
        if (cost?.currency === 'USD') this.costUsd = cost.amount;
        // OpenCode reports an empty context after a request that failed.
        if (used === 0 || used === this.contextUsed) return true;
        this.needsReminder ||= used < this.contextUsed * compactedShare;
        this.contextUsed = used;
        host.signal({ type: 'gauges', context: { used, size } });
        return true;
      }
      case 'compaction_update': {
        if (update.status !== 'completed') return true;
        this.needsReminder = true;
        const text = update.summary?.map((block) => (block.type === 'text' ? block.text : '')).join('');
        if (text) host.signal({ type: 'report', report: { kind: 'summary', text } });
        return true;
      }
      case 'session_info_update':
        if (update.title) host.signal({ type: 'title', title: update.title });
        return true;
      default:
        return update.sessionUpdate === 'available_commands_update';
    }
  }

  private onFault(fault: Text): void {
    const text = String(fault);
    if (this.faults.size >= mostFaults || this.faults.has(text)) return;
    this.faults.add(text);
    this.host.transcript?.set(text, { type: 'notice', text });
    this.host.signal({ type: 'missing', signals: [...this.faults] });
  }
}

function serversOf({ mcpServers }: AgentStart, takesHttp = false): McpServer[] {
  const listed = (values: Record<string, string>) =>
    Object.entries(values).map(([name, value]) => ({ name, value }));
  return Object.entries(mcpServers).map(([name, { file, args, environment, http }]) =>
    http && takesHttp
      ? { type: 'http', name, url: http.url, headers: listed(http.headers) }
      : { name, command: file, args, env: listed(environment) },
  );
}
