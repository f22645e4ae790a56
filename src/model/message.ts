import * as z from 'zod';
import { Amendment } from './memory';
import { Channel, Id, Time } from './values';

/**
 * `held` is kept until the person sends, edits or drops it. `unconfirmed` may or may not have arrived, and is never
 * resent by itself. `noted` is never typed.
 */
export const MessageState = z.enum(['queued', 'held', 'delivered', 'unconfirmed', 'cancelled', 'noted']);
export type MessageState = z.infer<typeof MessageState>;

/** Something the person sent. */
export const Message = z.object({
  /** The caller's own id, so that a repeated request sends once. */
  id: Id,
  taskId: Id,
  runId: Id,
  channel: Channel,
  /** The person's words, unchanged. */
  text: z.string(),
  /** What Devam sends before them: a brief, a diff, findings. */
  preamble: z.string().optional(),
  /** Why it went to this run. */
  route: z.string().optional(),
  state: MessageState,
  /** With `held`, `unconfirmed` or `cancelled`: why. */
  because: z.string().optional(),
  sentAt: Time,
  /** When a keeper began to deliver it. It is cleared if the agent was then not touched. */
  offeredAt: Time.optional(),
  turnId: Id.optional(),
  /** An agent sent it, with the command line inside its run, so these are not the person's words. */
  fromRun: z.boolean().optional(),
  amendment: Amendment.optional(),
});
export type Message = z.infer<typeof Message>;

/** A piece of what an agent is sent. Paths are absolute. A command, such as `/compact`, is a message by itself. */
export const MessagePart = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal(['file', 'image']), path: z.string() }),
  z.object({ type: z.literal('command'), name: z.string(), args: z.string() }),
]);
export type MessagePart = z.infer<typeof MessagePart>;

/** The parts as one text, for an agent that takes nothing else. `mention` is how it refers to a file. */
export function textOfParts(parts: MessagePart[], mention = (path: string) => path): string {
  const textOf = (part: MessagePart) =>
    part.type === 'text'
      ? part.text
      : part.type === 'command'
        ? `/${part.name} ${part.args}`
        : mention(part.path);
  return parts.map(textOf).join('\n');
}
