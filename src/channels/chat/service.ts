import { setTimeout as sleep } from 'node:timers/promises';
import type { Language } from '../../i18n/languages';
import type { Phrase } from '../../i18n/phrase';
import { hasCode } from '../../model/errors';

/** What a chat service's folder gives the registry in `services.ts`. */
export interface ChatServiceDefinition {
  /** How to get a bot's token. It may hold a Markdown link. */
  tokenHelp: Phrase;
  /** Makes no request. Throws `bad-input` for what cannot be a token. */
  connect(token: string, environment: NodeJS.ProcessEnv): ChatService;
}

/**
 * All that Devam needs of a chat service, for one bot. Every method rejects with a `DevamError` that holds no secret:
 * `refused` when the token is no good, `bad-input` when this one request will never be taken, and any other code when
 * trying again may help. Being told to slow down is not a failure: the service waits.
 */
export interface ChatService {
  /** The most characters in one message. */
  readonly messageLength: number;
  /** The bot's name. */
  identify(signal: AbortSignal): Promise<string>;
  /** The address that opens the bot's chat and sends it `code`. */
  linkUrl(bot: string, code: string): string;
  /** Waits a while for what is said in private chats. It is delivered again until the next call confirms it. */
  receive(signal: AbortSignal): Promise<Incoming[]>;
  download(file: ChatFile, signal: AbortSignal): Promise<Buffer>;
  /** Resolves to the new message's id. */
  send(chat: string, post: Post, signal: AbortSignal): Promise<string>;
  setButtons(chat: string, message: string, buttons: Button[][], signal: AbortSignal): Promise<void>;
  /** Tells the app that a tap arrived. False when the app has stopped waiting to hear. */
  acknowledge(tap: Tap, signal: AbortSignal): Promise<boolean>;
}

export interface Post {
  /** Joined as they are. Nothing in their text is markup. */
  spans: Span[];
  buttons?: Button[][];
}

export interface Span {
  text: string;
  /** `code` is a block. `copyable` stays in its line, and a tap copies it. */
  style?: 'bold' | 'code' | 'copyable';
}

export interface Button {
  label: string;
  /** A few ASCII characters. What they refer to is kept in the chat's state, under the message. */
  data: string;
}

export type Incoming = IncomingMessage | Tap;

interface Update {
  /** The same at every delivery, and fit to be a request's id. */
  id: string;
  chat: string;
  message: string;
  /** The language of the person's app, if the service says. */
  language?: Language;
}

export interface IncomingMessage extends Update {
  kind: 'said';
  sender: string;
  sentAt: number;
  /** Its words, or the caption of its files. Absent for a voice message and the like. */
  text?: string;
  files?: ChatFile[];
  replyTo?: string;
}

/** A photo or a document, which the service keeps. */
export interface ChatFile {
  id: string;
  name: string;
  size?: number;
}

export interface Tap extends Update {
  kind: 'tap';
  data: string;
  /** What `acknowledge` needs. */
  receipt: string;
}

/** Quick after a blip, and at most half a minute late once a laptop is back on a network. */
const firstPauseMs = 500;
const longestPauseMs = 30_000;

/** Repeats a request to a chat service until it is taken, is refused for good, or `signal` aborts. */
export async function retryWithBackoff<T>(
  request: () => Promise<T>,
  signal: AbortSignal,
  onFailure?: (error: unknown) => void,
): Promise<T> {
  for (let pauseMs = firstPauseMs; ; pauseMs = Math.min(pauseMs * 2, longestPauseMs)) {
    signal.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      if (signal.aborted || hasCode(error, 'refused', 'bad-input')) throw error;
      onFailure?.(error);
      await sleep(pauseMs, undefined, { signal });
    }
  }
}
