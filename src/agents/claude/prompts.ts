import { msg } from '../../i18n/phrase';
import type { AgentHost, Delivery } from '../adapter';
import { comparableText, withoutPasteWrapper } from './prompt-text';
import type { TranscriptEntry } from './transcript';

/** Prompts that Claude Code writes to itself, such as word that a background command has ended. */
const ownPrompt = /^<(task-notification|teammate-message|cross-session-message|channel|tick)[\s>]/;

/** A message of Devam's that is going into the composer. */
export interface OutgoingPrompt {
  prompt: string;
  isCommand: boolean;
  /** For the model, beside the prompt. */
  note: string | undefined;
  /** No key of the person's has followed it, so the next prompt is this one, however Claude Code rewrites it. */
  alone(): boolean;
}

export interface Receipt {
  /** Claude Code has taken it from the composer. */
  heard: boolean;
  /** Settles after `heard`, once the person's own hooks have passed or blocked it. */
  delivery: Promise<Delivery>;
}

type Expected = OutgoingPrompt & { receipt: Receipt; settle(delivery: Delivery): void };

/** A prompt that Claude Code has announced, and that a hook of the person's may still block. */
interface Pending {
  text: string;
  from: Expected | 'person' | 'agent';
  /** It was typed during a turn. If such a prompt is blocked, the transcript says nothing. */
  queued: boolean;
  inTranscript: boolean;
  news?: string;
}

/** Tells Devam's prompts from the person's, and follows each until Claude Code has accepted or refused it. */
export class PromptTracker {
  /** When the composer was last emptied by a prompt. */
  promptedAt = 0;
  private expected: Expected | undefined;
  private pending: Pending | undefined;
  /** News that went with a prompt that was then blocked. */
  private untold: string | undefined;

  constructor(private readonly host: AgentHost) {}

  get isPending(): boolean {
    return this.pending !== undefined;
  }

  /** It stays expected after a delivery has given up, since the person may yet submit it. */
  expect(message: OutgoingPrompt): Receipt {
    let settle: Expected['settle'] = () => undefined;
    const receipt = { heard: false, delivery: new Promise<Delivery>((resolve) => (settle = resolve)) };
    this.expected = { ...message, receipt, settle };
    return receipt;
  }

  announced(submitted: string, queued: boolean): void {
    this.workBegan();
    const text = withoutPasteWrapper(submitted);
    const { expected } = this;
    const automatic = ownPrompt.test(text);
    const ours =
      expected &&
      ((expected.alone() && !automatic) || comparableText(text) === comparableText(expected.prompt));
    this.pending = {
      text,
      from: ours ? expected : automatic ? 'agent' : 'person',
      queued,
      inTranscript: false,
    };
    if (ours) expected.receipt.heard = true;
    if (ours || !automatic) {
      this.expected = undefined;
      this.promptedAt = Date.now();
    }
  }

  /** A slash command has begun that needs no prompt. Returns whether it is Devam's. */
  commandBegan(): boolean {
    const { expected } = this;
    if (!expected?.isCommand || !expected.alone()) return false;
    [this.expected, this.promptedAt] = [undefined, Date.now()];
    expected.receipt.heard = true;
    expected.settle({ state: 'delivered' });
    return true;
  }

  /** What the model is to be told beside the prompt that was just announced. */
  takeContext(): string {
    const { pending } = this;
    if (!pending) return '';
    pending.news = [this.untold, this.host.takeNews()].filter(Boolean).join('\n\n');
    this.untold = undefined;
    return [pending.news, typeof pending.from === 'object' && pending.from.note].filter(Boolean).join('\n\n');
  }

  read(entry: TranscriptEntry): void {
    if (!this.pending) return;
    if (entry.kind === 'blocked') {
      this.untold = this.pending.news;
      this.settle({ state: 'refused', because: `A hook of yours blocked it: ${entry.reason}` });
    } else if (entry.kind === 'prompt' || (entry.kind === 'queued' && this.pending.queued)) {
      this.pending.inTranscript = true;
    } else if (entry.kind === 'own-prompt') {
      if (
        this.pending.from === 'person' &&
        comparableText(entry.text) === comparableText(this.pending.text)
      ) {
        this.pending = undefined;
      }
    } else if (entry.kind === 'reply') this.workBegan();
  }

  /** Call it after each batch of entries: a prompt that a hook stopped is written down together with the hook's reason. */
  caughtUp(): void {
    if (this.pending?.inTranscript) this.settle({ state: 'delivered' });
  }

  /** The model is at work, so the prompt that began the turn was accepted. */
  workBegan(): void {
    if (this.pending && !this.pending.queued) this.settle({ state: 'delivered' });
  }

  /** The turn or the session is over, with no word of the prompt that began it. */
  abandon(): void {
    if (this.pending?.queued) return;
    this.settle({ state: 'unconfirmed', because: msg`Claude Code was stopped as it took the message.` });
  }

  private settle(delivery: Delivery): void {
    const { from, text } = this.pending ?? {};
    this.pending = undefined;
    if (typeof from === 'object') from.settle(delivery);
    else if (from === 'person' && text && delivery.state !== 'refused') this.host.typed(text);
  }
}
