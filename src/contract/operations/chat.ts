import * as z from 'zod';
import type { Phrase, WithPhrases } from '../../i18n/phrase';
import { Channel, Time } from '../../model/values';
import { Nothing, operation } from './operation';

/** Every channel that is not Devam's own is a chat service. `channels/chat/services.ts` has their definitions. */
export const ChatServiceId = Channel.exclude(['editor', 'cli', 'terminal', 'web', 'mcp']);
export type ChatServiceId = z.infer<typeof ChatServiceId>;

export function chatServiceName(service: ChatServiceId): string {
  return service.charAt(0).toUpperCase() + service.slice(1);
}

/** The environment variable that gives `devam serve` a bot's token. No keeper or agent may inherit it. */
export function chatTokenVariable(service: ChatServiceId): string {
  return `DEVAM_${service.toUpperCase()}_TOKEN`;
}

export const ChatTokens = z.partialRecord(ChatServiceId, z.string());
export type ChatTokens = z.infer<typeof ChatTokens>;

/** A `changed` event without tasks follows every change of it. */
export const ChatStatus = z.object({
  /** `off` has no token. `refused` needs another token. `failing` tries again by itself. */
  state: z.enum(['off', 'connecting', 'connected', 'refused', 'failing']),
  /** With `refused` and `failing`: what happened, and what to do. */
  problem: z.string().optional(),
  /** The bot's user name, without the @. */
  bot: z.string().optional(),
  linked: z.object({ name: z.string(), at: Time }).optional(),
});
export type ChatStatus = z.infer<typeof ChatStatus>;

export const ChatLink = z.object({ bot: z.string(), code: z.string(), url: z.string(), expiresAt: Time });
export type ChatLink = z.infer<typeof ChatLink>;

const aService = { service: ChatServiceId };

/** Setting up is the person's own, at the desk. */
export const chatOperations = {
  'chat.status': operation(aService, ChatStatus),
  /** How to get a bot's token, in the caller's language. It may hold a Markdown link. */
  'chat.tokenHelp': operation(aService, z.string()),
  /**
   * Gives the owner the bot's token, or takes it away with `null`. It is kept in memory only. This waits for no
   * network: `chat.link` and the status tell whether the service took it.
   */
  'chat.token': operation({ ...aService, token: z.string().nullable() }, Nothing),
  /**
   * For a process that may be the next owner (see `relayChatTokens`). It offers the tokens that it holds, which an
   * owner takes only where it has none, and is answered with those in use.
   */
  'chat.relay': operation({ tokens: ChatTokens }, ChatTokens),
  /** A one-time code, in place of any earlier one. The private chat that sends it, or opens `url`, is linked. */
  'chat.link': operation(aService, ChatLink),
  /** Forgets the linked chat. Its buttons stop working. */
  'chat.unlink': operation(aService, Nothing),
};

/** What a chat channel gives the owner, to answer those with. */
export interface ChatSetUp {
  readonly token: string | undefined;
  readonly tokenHelp: Phrase;
  status(): WithPhrases<ChatStatus>;
  useToken(token: string | undefined): void;
  inheritToken(token: string): void;
  link(): Promise<ChatLink>;
  unlink(): void;
}
