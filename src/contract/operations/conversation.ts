import * as z from 'zod';
import { Message } from '../../model/message';
import { TranscriptEntry, updated } from '../../model/transcript';
import { Turn } from '../../model/turn';
import { Count, Id, Ordinal } from '../../model/values';
import { aTask, operation } from './operation';

/** Items are in the order of their turns, and within a turn of their positions. */
const Place = z.object({ turn: Ordinal, position: z.number() });
type Place = z.infer<typeof Place>;

const Entry = z.discriminatedUnion('type', [
  ...TranscriptEntry.options,
  /** What the agent was sent. `briefed` is that Devam put a brief, a diff or findings before the person's words. */
  Message.pick({ text: true, attachments: true, channel: true, sentAt: true }).extend({
    type: z.literal('message'),
    message: Id,
    briefed: z.boolean(),
  }),
  /** The last item of a turn that is over. A tool call that has not finished by then never will. */
  Turn.pick({ state: true, failure: true, usage: true, startedAt: true, endedAt: true }).extend({
    type: z.literal('end'),
    fileCount: Count,
  }),
]);

/** `id` is unique in its run, and stays the same while the item changes. */
export const ConversationItem = Place.extend({ id: z.string(), entry: Entry });
export type ConversationItem = z.infer<typeof ConversationItem>;

/** How much of a run's conversation a reader has. */
const Cursor = z.object({ turn: Ordinal, messages: Count, revision: Count });
export type Cursor = z.infer<typeof Cursor>;

const aRun = { ...aTask, run: Ordinal };
const readers = ['untrusted', 'run', 'remote'] as const;

export const conversationOperations = {
  /**
   * The latest items of a run, or those just `before` one: as many as fill a few screens. It works for any run, live or
   * not. A turn of an agent with a terminal has only its messages, its answer and its end.
   */
  'conversation.read': operation(
    { ...aRun, before: Place.optional() },
    z.object({ items: z.array(ConversationItem), hasEarlier: z.boolean(), cursor: Cursor }),
    [...readers],
  ),
  /** Waits for items that are new or changed since `cursor`, for `mergeItems`. After a while it answers with none. */
  'conversation.next': operation(
    { ...aRun, cursor: Cursor },
    z.object({ items: z.array(ConversationItem), cursor: Cursor }),
    [...readers],
  ),
  /** The agent's own way to log in, to be run in a terminal. Devam sees nothing of what happens there. */
  'agent.logIn': operation(
    aRun,
    z.object({ name: z.string(), file: z.string(), args: z.array(z.string()), directory: z.string() }),
  ),
};

/** `held` with newer or earlier items worked in. An item that did not change stays the same object. */
export function mergeItems(held: ConversationItem[], more: ConversationItem[]): ConversationItem[] {
  if (more.length === 0) return held;
  const items = new Map(held.map((item) => [item.id, item]));
  for (const item of more)
    items.set(item.id, { ...item, entry: updated(items.get(item.id)?.entry, item.entry) });
  return [...items.values()].sort(inOrder);
}

export const inOrder = (a: Place, b: Place) => a.turn - b.turn || a.position - b.position;
