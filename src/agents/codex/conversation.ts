import { randomUUID } from 'node:crypto';
import { messageOf } from '../../model/errors';
import type { Outcome, Usage } from '../../model/turn';
import type { AgentHost, Delivery } from '../adapter';
import { failureOf } from './failure';
import type { Line } from './line';
import { Prompt, textOf, type EndedTurn, type Item, type Notice, type Params } from './protocol';
import { tell } from './tell';

interface OpenTurn {
  /** Absent until Codex has started it. */
  id?: string;
  answer?: string;
  plan?: string;
  usage?: Usage;
}

/** The thread that the TUI shows: its prompts and its turns. */
export class Conversation {
  private turn: OpenTurn | undefined;
  private awaited: { clientId: string; text: string; settle(delivery: Delivery): void } | undefined;
  private tokensSoFar = '';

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
    await this.begin();
    const input = [...(await this.passNews()), textInput(text)];
    // The turn that was open may have ended meanwhile.
    await this.begin();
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

  /** Holds a request of the TUI's that sets Codex to work until the turn's first checkpoint is taken. */
  async hold(params: Params): Promise<Params> {
    await this.begin();
    const input = Prompt.safeParse(params).data?.input;
    if (!input) return params;
    const news = await this.passNews();
    return { ...params, input: [...news, ...(params.input as unknown[])] };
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
    // Codex reads an empty id as the turn that is still starting.
    if (this.turn)
      await this.line.call('turn/interrupt', { threadId: this.threadId, turnId: this.turn.id ?? '' });
  }

  notice({ method, params }: Notice): void {
    if (params.threadId !== this.threadId) return;
    if (method === 'turn/started') {
      void this.begin();
      if (this.turn) this.turn.id = params.turn.id;
    }
    if (method === 'item/completed') this.completed(params.item);
    if (method === 'turn/completed') this.end(outcomeOf(params.turn));
    if (method === 'thread/name/updated') this.host.signal({ type: 'title', title: params.threadName });
    if (method === 'thread/tokenUsage/updated') {
      // The same figures come again with a resume or a change of rate limits.
      const { total, last } = params.tokenUsage;
      const repeated = this.tokensSoFar === JSON.stringify(total);
      this.tokensSoFar = JSON.stringify(total);
      if (repeated || !this.turn?.id) return;
      const { input = 0, cached = 0, output = 0 } = this.turn.usage ?? {};
      this.turn.usage = {
        input: input + last.inputTokens,
        cached: cached + last.cachedInputTokens,
        output: output + last.outputTokens,
      };
    }
  }

  end(outcome: Outcome): void {
    if (!this.turn) return;
    const { answer, plan, usage } = this.turn;
    this.turn = undefined;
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
    this.changed();
    return checkpoint;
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
