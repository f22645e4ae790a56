import * as z from 'zod';
import { msg } from '../i18n/phrase';
import { DevamError } from './errors';
import { ContentHash } from './file-change';
import { limits } from './limits';
import { Amendment } from './memory';
import { oneLine } from './text';
import { Channel, Count, Id, Time } from './values';

/**
 * `held` is kept until the person sends, edits or drops it. `unconfirmed` may or may not have arrived, and is never
 * resent by itself. `noted` is never typed.
 */
export const MessageState = z.enum(['queued', 'held', 'delivered', 'unconfirmed', 'cancelled', 'noted']);
export type MessageState = z.infer<typeof MessageState>;

/** A file as a surface hands it over. */
export const Upload = z.object({ name: z.string().max(1000), base64: z.string() });
export type Upload = z.infer<typeof Upload>;

/** A file that was sent with a message. `hash` names its bytes in the project's contents. */
export const Attachment = z.object({
  name: z.string().regex(/^[\p{L}\p{N}_.-]*[\p{L}\p{N}_-]$/u),
  type: z.enum(['image', 'file']),
  size: Count,
  hash: ContentHash,
});
export type Attachment = z.infer<typeof Attachment>;

/** Something the person sent. */
export const Message = z.object({
  /** The caller's own id, so that a repeated request sends once. */
  id: Id,
  taskId: Id,
  runId: Id,
  channel: Channel,
  /** The person's words, unchanged. */
  text: z.string(),
  attachments: z.array(Attachment).optional(),
  /** `text` is one of the agent's slash commands, and is run as such. */
  command: z.boolean().optional(),
  /** It goes into the running turn, ahead of the queue. */
  now: z.boolean().optional(),
  /** Its place in the queue, once it has been moved. Until then that is `sentAt`. */
  position: z.number().optional(),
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
  /** Devam sent it by itself, as after a failed check. All of it is `preamble`. */
  automatic: z.boolean().optional(),
  amendment: Amendment.optional(),
});
export type Message = z.infer<typeof Message>;

export function inQueueOrder(a: Message, b: Message): number {
  return Number(!a.now) - Number(!b.now) || (a.position ?? a.sentAt) - (b.position ?? b.sentAt);
}

/** The name and arguments of a text such as "/compact keep the plan". It is a command only if the agent has that one. */
export function parseCommand(text: string): { name: string; args: string } | undefined {
  const [whole, name] = /^\s*\/([\p{L}\p{N}][\p{L}\p{N}_:.-]*)(?=\s|$)/u.exec(text) ?? [];
  return whole && name ? { name, args: text.slice(whole.length).trim() } : undefined;
}

export const looksLikeCommand = (text: string) => parseCommand(text) !== undefined;

export function checkAttachmentSizes(files: { name: string; size: number }[]): void {
  const { count, fileBytes, totalBytes } = limits.attachments;
  const inMiB = (bytes: number) => Math.ceil((bytes / 2 ** 20) * 10) / 10;
  const total = files.reduce((sum, { size }) => sum + size, 0);
  const [empty, large] = [files.find(({ size }) => size === 0), files.find(({ size }) => size > fileBytes)];
  if (empty) throw new DevamError('bad-input', msg`${oneLine(empty.name)} is empty, so nothing was sent.`);
  if (large)
    throw new DevamError(
      'too-large',
      msg`${oneLine(large.name)} is ${inMiB(large.size)} MiB, and an attachment can be ${inMiB(fileBytes)} MiB. Put it in the project and name it instead.`,
    );
  if (files.length > count || total > totalBytes)
    throw new DevamError(
      'too-large',
      msg`A message can have ${count} attachments, of ${inMiB(totalBytes)} MiB together. Send them in several messages.`,
    );
}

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
