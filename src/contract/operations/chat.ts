import * as z from 'zod';
import { Time } from '../../model/values';
import { Nothing, operation } from './operation';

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

/** Setting up is the person's own: no agent and no remote channel may call these. */
export const chatOperations = {
  'telegram.status': operation({}, ChatStatus),
  /**
   * Gives the owner the bot's token, or takes it away with `null`. It is kept in memory only, so give it again on every
   * connection. This waits for no network: `telegram.link` and the status tell whether Telegram took it.
   */
  'telegram.token': operation({ token: z.string().nullable() }, Nothing),
  /** A one-time code, in place of any earlier one. The private chat that sends it, or opens `url`, is linked. */
  'telegram.link': operation(
    {},
    z.object({ bot: z.string(), code: z.string(), url: z.string(), expiresAt: Time }),
  ),
  /** Forgets the linked chat. Its buttons stop working. */
  'telegram.unlink': operation({}, Nothing),
};

/** What a chat channel gives the owner, to answer those with. */
export interface ChatSetUp {
  status(): ChatStatus;
  useToken(token: string | undefined): void;
  link(): Promise<z.infer<(typeof chatOperations)['telegram.link']['output']>>;
  unlink(): void;
}
