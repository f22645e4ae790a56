import type {
  ContentBlock,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { msg, type Phrase } from '../../i18n/phrase';
import type { Answer } from '../../model/approval';
import { limits } from '../../model/limits';
import type { Outcome, Usage } from '../../model/turn';
import { newId } from '../../platform/ids';
import type { AgentHost, AgentStart } from '../adapter';
import { readRequest } from './approvals';
import type { AcpAgent } from './definition';
import { Exchange } from './exchange';
import { textBlock } from './prompt';
import { readsInside, stepsOf, ToolCalls } from './tool-calls';

/** How long an agent may say nothing before the person is told. Only they can know whether it hangs. */
const silentMinutes = { thinking: 5, inTool: 30 };

const count = z.number().catch(0);
const Tokens = z.object({
  inputTokens: count,
  outputTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
  thoughtTokens: count,
  totalTokens: count,
});
const Response = z
  .object({ stopReason: z.string().catch('end_turn'), usage: z.unknown() })
  .partial()
  .catch({});

const shortStops: Record<string, Phrase> = {
  refusal: msg`The model refused to go on.`,
  max_tokens: msg`The conversation or the answer is too long for the model.`,
  max_turn_requests: msg`The agent stopped itself: it made too many requests in one turn, or went in circles.`,
};

/** What an agent says, does and asks between a message and the end of its work on it. */
export class AcpTurn {
  /** The prompt that the agent has yet to answer. */
  exchange: Exchange | undefined;
  interrupted = false;
  /** The agent wants a log-in before it takes the prompt. */
  turnedAway = false;
  /** What the person said during the turn. The protocol has no place for that, so it becomes the next prompt. */
  readonly interjections: ContentBlock[] = [];
  private readonly tools: ToolCalls;
  private readonly asking = new Map<string, (answer: Answer | undefined) => void>();
  /** The latest text with no tool call in it. */
  private answer = '';
  private answerIsOver = false;
  private usage: Usage | undefined;
  private cancelSilence: (() => void) | undefined;
  private isOver = false;

  constructor(
    private readonly agent: AcpAgent,
    private readonly start: AgentStart,
    private readonly host: AgentHost,
    private readonly hooks: { onObjection(): void; onPlanApproved(): void },
  ) {
    this.tools = new ToolCalls(agent, host, start.directory);
    this.showActivity();
  }

  get isAsking(): boolean {
    return this.asking.size > 0;
  }

  beginExchange(prompt: ContentBlock[]): Exchange {
    this.answerIsOver = true;
    return (this.exchange = new Exchange(prompt));
  }

  take(update: SessionUpdate): void {
    const { transcript } = this.host;
    this.exchange?.hear();
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk': {
        // Qwen Code counts tokens here, for each request to the model.
        this.addTokens(update._meta?.usage);
        const { content } = update;
        const text = content.type === 'text' ? content.text : 'uri' in content ? (content.uri ?? '') : '';
        const isThought = update.sessionUpdate === 'agent_thought_chunk';
        transcript?.append(isThought ? 'thought' : 'text', text);
        if (isThought || (this.answerIsOver && !text.trim())) break;
        if (this.answerIsOver) this.answer = '';
        if (this.answer.length < limits.answerLength) this.answer += text;
        this.answerIsOver = false;
        break;
      }
      case 'tool_call':
      case 'tool_call_update': {
        this.answerIsOver ||= update.sessionUpdate === 'tool_call';
        const call = this.tools.update(update);
        this.exchange?.hear(call);
        break;
      }
      case 'plan': {
        const steps = stepsOf(update.entries);
        transcript?.set('plan', { type: 'plan', steps });
        this.host.signal({ type: 'report', report: { kind: 'steps', steps } });
        break;
      }
      case 'notice':
        transcript?.set(newId(), {
          type: 'notice',
          text: `${update.title} ${update.description ?? ''}`.trim(),
        });
        break;
      default:
    }
    this.showActivity();
  }

  async ask(request: RequestPermissionRequest, withdrawn: AbortSignal): Promise<RequestPermissionResponse> {
    const { agent, start, host } = this;
    const call = this.tools.update(request.toolCall);
    this.exchange?.hear(call);
    const { ask, responseTo } = readRequest(agent, request, call, start.directory);
    // A cancelled agent may still ask about the other calls of its last reply.
    if (this.interrupted || this.exchange?.cancelled) return responseTo(undefined);
    if (Object.hasOwn(start.mcpServers, agent.toolOf?.(call).server ?? ''))
      return responseTo({ decision: 'allow' });
    // The person's own rules may want every read asked about, and a review that cannot read is no review.
    if (start.readOnly && !readsInside(call, start.directory)) return responseTo({ decision: 'deny' });

    const approvalId = newId();
    const answered = new Promise<Answer | undefined>((resolve) => {
      this.asking.set(approvalId, (answer) => {
        if (!this.asking.delete(approvalId)) return;
        host.signal({ type: 'settled', approvalId, by: answer ? 'devam' : 'nobody', answer });
        this.showActivity();
        resolve(answer);
      });
    });
    withdrawn.addEventListener('abort', () => this.settle(approvalId, undefined));
    host.signal({ type: 'asked', approvalId, ask });
    this.showActivity();
    const allowed = answered.then((answer) => answer !== undefined && answer.decision !== 'deny');
    await this.tools.whileAsking(call.toolCallId, allowed);

    const answer = await answered;
    if (ask.kind === 'plan' && answer?.decision === 'allow') {
      host.signal({ type: 'report', report: { kind: 'plan', text: ask.plan } });
      this.hooks.onPlanApproved();
    }
    if (answer?.decision === 'deny' && answer.reason) {
      this.interjections.push(
        textBlock(`I refused "${call.title ?? ask.kind}", because: ${answer.reason}\n`),
      );
      // Before the refusal, or the agent would ask its model what to do without the reason.
      this.hooks.onObjection();
    }
    return responseTo(answer);
  }

  settle(approvalId: string, answer: Answer | undefined): void {
    this.asking.get(approvalId)?.(answer);
  }

  stopAsking(): void {
    for (const settle of this.asking.values()) settle(undefined);
  }

  /** Takes the agent's response to a prompt, and says how the turn stands. */
  outcomeOf(response: unknown): Outcome {
    const { stopReason = 'end_turn', usage } = Response.parse(response);
    this.addTokens(usage);
    const failure = Object.hasOwn(shortStops, stopReason) && shortStops[stopReason];
    if (failure) return { state: 'failed', failure: { kind: 'other', message: String(failure) } };
    return { state: stopReason === 'cancelled' || this.interrupted ? 'interrupted' : 'completed' };
  }

  end(): Pick<Outcome, 'answer' | 'usage'> {
    this.isOver = true;
    this.cancelSilence?.();
    this.exchange?.hear();
    this.stopAsking();
    this.tools.endAll();
    return { answer: this.answer.trim() || undefined, usage: this.usage };
  }

  private addTokens(reported: unknown): void {
    const tokens = Tokens.safeParse(reported).data;
    if (!tokens || tokens.inputTokens + tokens.outputTokens === 0) return;
    const { inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens, thoughtTokens } = tokens;
    // Some agents count cached tokens as a part of the input, and some beside it. Their total shows which.
    const cache = cachedReadTokens + cachedWriteTokens;
    const isBeside = tokens.totalTokens >= inputTokens + outputTokens + cache;
    const { input = 0, cached = 0, output = 0, cacheWritten = 0 } = this.usage ?? {};
    this.usage = {
      input: input + inputTokens + (isBeside ? cache : 0),
      cached: cached + cachedReadTokens,
      cacheWritten: cacheWritten + cachedWriteTokens || undefined,
      output: output + outputTokens + thoughtTokens,
    };
  }

  private showActivity(): void {
    if (this.isOver) return;
    const { host, agent } = this;
    const wait = (reason: Phrase) =>
      host.signal({ type: 'activity', activity: 'waiting', waitingFor: String(reason) });
    this.cancelSilence?.();
    if (this.asking.size > 0) return wait(msg`It asks for permission.`);
    host.signal({ type: 'activity', activity: 'working' });
    const minutes = this.tools.anyRunning ? silentMinutes.inTool : silentMinutes.thinking;
    this.cancelSilence = host.clock.after(minutes * 60_000, () =>
      wait(msg`${agent.name} has said nothing for ${minutes} minutes, and may hang. Interrupt it, or wait.`),
    );
  }
}
