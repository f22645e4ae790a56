import type { Devam } from '../../contract/devam';
import type { Choice } from '../../contract/intent';
import type { ChatServiceId } from '../../contract/operations/chat';
import type { ApprovalSummary, TaskSummary } from '../../contract/summaries';
import type { Action } from '../../contract/unattended';
import { translator, type Translator } from '../../i18n/phrase';
import { DevamError, hasCode, messageOf } from '../../model/errors';
import { checkAttachmentSizes, type Upload } from '../../model/message';
import { oneLine, visible } from '../../model/text';
import type { Log } from '../../platform/log';
import { retryWithBackoff, type Button, type ChatService, type Span, type Tap } from './service';
import {
  trimmed,
  type About,
  type CardOf,
  type Extras,
  type Link,
  type Outgoing,
  type StateFile,
  type StoredMessage,
} from './state';

interface ChatContext {
  id: ChatServiceId;
  service: ChatService;
  file: StateFile;
  log: Log;
  now: () => number;
  signal: AbortSignal;
  /** Posts these replies when they come, and holds nothing up meanwhile. */
  replyLater: (replies: Promise<Outgoing[]>) => void;
}

/** The data of a button that only says how its message was settled. */
export const settledData = 'settled';

/** The person's own chat. Once it is unlinked or `signal` aborts, nothing more is sent to it or remembered of it. */
export class LinkedChat {
  readonly serviceId: ChatServiceId;
  readonly now: () => number;
  readonly replyLater: ChatContext['replyLater'];

  constructor(
    /** Devam, called as the person in this chat. */
    readonly devam: Devam,
    private current: Link,
    private readonly options: ChatContext,
  ) {
    this.serviceId = options.id;
    this.now = options.now;
    this.replyLater = options.replyLater;
  }

  get link(): Readonly<Link> {
    return this.current;
  }

  get t(): Translator {
    return translator(this.current.language ?? 'en');
  }

  save(change: Partial<Link>): void {
    const { file, signal } = this.options;
    signal.throwIfAborted();
    const link = trimmed({ ...this.current, ...change });
    file.set({ ...file.get(), link });
    this.current = link;
  }

  storedMessage(message: string): StoredMessage | undefined {
    return this.current.messages.find(({ id }) => id === message);
  }

  /** Keeps what is known of a message, in place of what was. */
  storeMessage(message: StoredMessage): void {
    this.save({ messages: [...this.current.messages.filter(({ id }) => id !== message.id), message] });
  }

  /** The buttons come with the last part of a long post, and never if a part before it was not taken. */
  async post({ spans, buttons, about, card }: Outgoing): Promise<void> {
    const { service, signal } = this.options;
    const parts = split(spans, service.messageLength);
    for (const part of parts) {
      const last = part === parts.at(-1);
      const post = { spans: part, buttons: last ? buttons : undefined };
      const id = await this.request(() => service.send(this.current.chat, post, signal));
      if (id === undefined) return;
      if (about ?? card) this.storeMessage({ id, at: this.now(), about, card: last ? card : undefined });
    }
  }

  /** Posts the replies that are owed, which may be an earlier owner's. */
  async postOwed(): Promise<void> {
    for (const reply of this.current.owed ?? []) {
      await this.post(reply);
      this.save({ owed: this.current.owed?.slice(1) });
    }
  }

  async setButtons(message: string, buttons: Button[][]): Promise<void> {
    const { service, signal } = this.options;
    await this.request(() => service.setButtons(this.current.chat, message, buttons, signal));
  }

  /** Puts `outcome` in place of a message's buttons. A reply to the message still goes where it did. */
  async settle(message: string, outcome: string): Promise<void> {
    await this.setButtons(message, [[{ label: outcome, data: settledData }]]);
    const known = this.storedMessage(message);
    if (known)
      this.storeMessage({
        ...known,
        card: undefined,
        outcome: known.card?.kind === 'approval' ? outcome : undefined,
      });
  }

  /** Fetches the files, as an operation takes them. One that is known to be too large is refused first. */
  async fetchExtras({ files, now }: Extras = {}): Promise<{ attachments?: Upload[]; now?: boolean }> {
    const { service, signal } = this.options;
    if (!files) return { now };
    checkAttachmentSizes(files.map(({ name, size = 1 }) => ({ name, size })));
    const attachments = [];
    for (const file of files) {
      const bytes = await retryWithBackoff(() => service.download(file, signal), signal);
      attachments.push({ name: file.name, base64: bytes.toString('base64') });
    }
    return { attachments, now };
  }

  async acknowledge(tap: Tap): Promise<boolean> {
    const { service, signal } = this.options;
    return (await this.request(() => service.acknowledge(tap, signal))) ?? false;
  }

  private async request<T>(request: () => Promise<T>): Promise<T | undefined> {
    try {
      return await retryWithBackoff(request, this.options.signal);
    } catch (error) {
      if (!hasCode(error, 'bad-input')) throw error;
      this.options.log.warn(messageOf(error));
      return undefined;
    }
  }
}

export function plain(text: string, about?: About): Outgoing {
  return { spans: [{ text: visible(text) }], about };
}

/** The post with a button for each thing that could be done next, such as Undo. */
export function withOffers(post: Outgoing, choices: Choice[] = []): Outgoing {
  if (choices.length === 0) return post;
  const buttons = choices.map(({ label }, at) => [{ label, data: String(at) }]);
  return { ...post, buttons, card: { kind: 'choices', choices } };
}

export function withActions(
  post: Outgoing,
  rows: Action<string>[][],
  terms: Pick<CardOf<'actions'>, 'lasting' | 'whileWaiting'> = {},
): Outgoing {
  const actions = rows.flat();
  if (actions.length === 0) return post;
  const buttons = rows
    .filter((row) => row.length > 0)
    .map((row) => row.map((action) => ({ label: action.label, data: String(actions.indexOf(action)) })));
  return { ...post, buttons, card: { kind: 'actions', actions, ...terms } };
}

/** A post under a bold first line. */
export function headed(heading: string, body: string, about?: About): Outgoing {
  return {
    spans: [{ text: oneLine(heading, 200), style: 'bold' }, { text: visible(body && `\n${body}`) }],
    about,
  };
}

export function failurePost(error: unknown, t: Translator): Outgoing {
  return plain(error instanceof DevamError ? t(error.text) : t`That failed: ${messageOf(error)}`);
}

/** What waits for the person just now. */
export interface Needs {
  needsYou: TaskSummary[];
  approvals: ApprovalSummary[];
}

/** Sends the posts, unless what `key` names has been told already. */
export async function postOnce(chat: LinkedChat, key: string, posts: Outgoing[]): Promise<void> {
  if (chat.link.told.includes(key)) return;
  for (const post of posts) await chat.post(post);
  chat.save({ told: [...chat.link.told, key] });
}

export function needKey({ number, need }: TaskSummary): string {
  return `${need?.kind ?? 'nothing'} ${number} ${need?.run ?? 0} ${need?.since ?? 0}`;
}

export function turnKey(task: number, run: number, turn: number): string {
  return `turn ${task} ${run} ${turn}`;
}

/** These show that a text goes on, and keep a service from trimming the white space at the cut. */
const goesOn: Span = { text: '\n…' };
const wentBefore: Span = { text: '…\n' };

/** `spans` as messages of at most `length` characters, with nothing left out. It cuts after a line where it can. */
export function split(spans: Span[], length: number): Span[][] {
  const whole = spans.map(({ text }) => text).join('');
  const room = length - goesOn.text.length - wentBefore.text.length;
  const parts: Span[][] = [];
  for (let start = 0; start < whole.length;) {
    const end =
      whole.length - start <= room ? whole.length : cutBefore(whole, start + room, start + room / 2);
    const part = between(spans, start, end);
    parts.push([...(start > 0 ? [wentBefore] : []), ...part, ...(end < whole.length ? [goesOn] : [])]);
    start = end;
  }
  return parts;
}

function cutBefore(text: string, latest: number, earliest: number): number {
  const afterLine = text.lastIndexOf('\n', latest - 1) + 1;
  if (afterLine > earliest) return afterLine;
  return /[\ud800-\udbff]/.test(text.charAt(latest - 1)) ? latest - 1 : latest;
}

function between(spans: Span[], start: number, end: number): Span[] {
  let offset = 0;
  return spans.flatMap((span) => {
    const text = span.text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += span.text.length;
    return text ? [{ ...span, text }] : [];
  });
}
