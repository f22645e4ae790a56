import { randomUUID } from 'node:crypto';
import { messageOf } from '../../model/errors';
import type { Outcome, Usage } from '../../model/turn';
import type { AgentHost, Delivery } from '../adapter';
import { addUsage } from './add-usage';
import { failureOf } from './failure';
import type { Line } from './line';
import {
  Prompt,
  textOf,
  type EndedTurn,
  type Item,
  type Notice,
  type Params,
  type TokenUsage,
} from './protocol';
import { tell } from './tell';

/** A turn's result follows the thread's `idle` at once. If none has come by now, it came in a form that is not known. */
const resultMs = 5000;

interface OpenTurn {
  /** Absent until Codex has started it. */
  id?: string;
  /** It is to be interrupted as soon as it has an id. */
  unwanted?: boolean;
  answer?: string;
  plan?: string;
  usage?: Usage;
}

/** The thread that the TUI shows: its prompts and its turns. */
export class Conversation {
  /** The plan that the last turn ended with, until the next begins. */
  plan: string | undefined;
  private turn: OpenTurn | undefined;
  private awaited: { clientId: string; text: string; settle(delivery: Delivery): void } | undefined;
  private tokensSoFar = '';
  private resultDue: NodeJS.Timeout | undefined;

  constructor(
    readonly threadId: string,
    public line: Line,
    private readonly host: AgentHost,
    private readonly changed: () => void,
  ) {}

  get working(): boolean {
    return this.turn !== undefined;
  }

  /** A prompt goes to the server, never through the composer: it cannot meet a dialog, a draft, `!` or `/`. */
  async deliver(text: string): Promise<Delivery> {
    const clientId = randomUUID();
    const input = [...(await this.passNews()), textInput(text)];
    await this.checkpointed();
    return new Promise((settle) => {
      this.awaited = { clientId, text, settle };
      this.line
        .call('turn/start', { threadId: this.threadId, clientUserMessageId: clientId, input })
        .catch((error: unknown) => {
          settle({ state: 'unconfirmed', because: `Codex did not take it. ${messageOf(error)}` });
          this.refused(messageOf(error));
        });
    });
  }

  /** A typed prompt, once the model has been told the news. */
  async withNews(params: Params): Promise<Params> {
    if (!Array.isArray(params.input)) return params;
    return { ...params, input: [...(await this.passNews()), ...(params.input as unknown[])] };
  }

  /** Holds a request of the TUI's that sets Codex to work until the turn's first checkpoint is taken. */
  async hold(params: Params): Promise<Params> {
    await this.checkpointed();
    return this.withNews(params);
  }

  /** Recorded only once the server has accepted it: the TUI sends a prompt again if its turn has just ended. */
  accepted(params: Params): void {
    const text = textOf(Prompt.safeParse(params).data?.input ?? []);
    if (text) this.host.typed(text);
  }

  /** The server turned down what was to start a turn. */
  refused(message: string): void {
    if (this.turn && !this.turn.id) this.end({ state: 'failed', failure: failureOf(message, undefined) });
  }

  async interrupt(): Promise<void> {
    if (!this.turn) return;
    this.turn.unwanted = true;
    if (this.turn.id)
      await this.line.call('turn/interrupt', { threadId: this.threadId, turnId: this.turn.id });
  }

  notice({ method, params }: Notice): void {
    if (params.threadId !== this.threadId) return;
    if (method === 'turn/started') this.started(params.turn.id);
    if (method === 'thread/status/changed') this.expectResult(params.status.type !== 'active');
    if (method === 'item/completed') this.completed(params.item);
    if (method === 'turn/completed') this.end(outcomeOf(params.turn));
    if (method === 'thread/name/updated') this.host.signal({ type: 'title', title: params.threadName });
    if (method === 'thread/tokenUsage/updated') this.count(params.tokenUsage);
  }

  end(outcome: Outcome): void {
    if (!this.turn) return;
    const { answer, plan, usage } = this.turn;
    clearTimeout(this.resultDue);
    this.turn = undefined;
    this.plan = plan;
    this.awaited?.settle({
      state: 'unconfirmed',
      because: 'The turn ended before Codex showed the message.',
    });
    this.awaited = undefined;
    void this.host.endTurn({ ...outcome, answer: plan ?? answer, usage });
    this.changed();
  }

  private begin(): Promise<void> {
    const checkpoint = this.host.beginTurn();
    this.turn ??= {};
    this.plan = undefined;
    this.changed();
    return checkpoint;
  }

  /** The turn that was open may end during the wait. */
  private async checkpointed(): Promise<void> {
    do await this.begin();
    while (!this.working);
  }

  private started(id: string): void {
    void this.begin();
    if (!this.turn) return;
    this.turn.id = id;
    if (this.turn.unwanted) this.interrupt().catch(() => this.host.log.warn('Codex refused an interrupt.'));
  }

  private expectResult(isOver: boolean): void {
    clearTimeout(this.resultDue);
    if (!isOver || !this.turn?.id) return;
    this.resultDue = setTimeout(() => {
      this.host.signal({ type: 'missing', signals: ['This Codex does not say whether a turn succeeded.'] });
      this.end({ state: 'completed' });
    }, resultMs).unref();
  }

  /** The same figures come again with a resume or a change of rate limits. */
  private count({ total, last }: TokenUsage): void {
    const repeated = this.tokensSoFar === JSON.stringify(total);
    this.tokensSoFar = JSON.stringify(total);
    if (repeated || !this.turn?.id) return;
    const { inputTokens: input, cachedInputTokens: cached, outputTokens: output } = last;
    this.turn.usage = addUsage(this.turn.usage, { input, cached, output });
  }

  private completed(item: Item): void {
    if (item.type === 'userMessage' && this.awaited) {
      const { clientId, text } = this.awaited;
      const ours = item.clientId ? item.clientId === clientId : item.content.at(-1)?.text === text;
      if (ours) this.awaited.settle({ state: 'delivered' });
    }
    if (!this.turn) return;
    if (item.type === 'agentMessage' && item.text) this.turn.answer = item.text;
    if (item.type === 'plan') this.turn.plan = item.text;
    if (item.type === 'exitedReviewMode') this.turn.answer = item.review;
  }

  /** Gives the model the news. Where Codex will not take it unseen, returns it to go before the prompt. */
  private async passNews(): Promise<Params[]> {
    const news = this.host.takeNews();
    return news && !(await tell(this.line, this.threadId, news)) ? [textInput(`${news}\n\n`)] : [];
  }
}

const textInput = (text: string) => ({ type: 'text', text, text_elements: [] });

function outcomeOf({ status, error }: EndedTurn): Outcome {
  if (status === 'interrupted') return { state: 'interrupted' };
  if (status !== 'failed') return { state: 'completed' };
  return {
    state: 'failed',
    failure: failureOf(error?.message ?? 'Codex gave no reason.', error?.codexErrorInfo),
  };
}
