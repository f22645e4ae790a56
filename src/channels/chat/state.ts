import * as z from 'zod';
import { Choice } from '../../contract/intent';
import { Language } from '../../i18n/languages';
import { Id, Ordinal, Time } from '../../model/values';

const About = z.object({ task: Ordinal, run: Ordinal.optional() });
export type About = z.infer<typeof About>;

/** What goes with the person's words, kept while Devam asks where they should go. */
const Extras = z.object({
  files: z.array(z.object({ id: z.string(), name: z.string(), size: z.number().optional() })).optional(),
  now: z.boolean().optional(),
});
export type Extras = z.infer<typeof Extras>;

/** What a message of ours still waits for. It gives the message's buttons their meaning. */
const Card = z.discriminatedUnion('kind', [
  /** With no `request`, each choice is a request of its own. */
  z.object({
    kind: z.literal('choices'),
    request: Id.optional(),
    choices: z.array(Choice),
    extras: Extras.optional(),
  }),
  /** `picked` holds, for each question, the places of the options that are ticked. */
  z.object({
    kind: z.literal('approval'),
    task: Ordinal,
    approval: Id,
    picked: z.array(z.array(z.number())),
  }),
  z.object({ kind: z.literal('findings'), task: Ordinal, findings: z.array(Id) }),
  z.object({ kind: z.literal('held'), task: Ordinal, message: Id }),
  /** Each button calls an operation. Unless they are `lasting`, the first tap takes them all away. */
  z.object({
    kind: z.literal('actions'),
    actions: z.array(z.object({ label: z.string(), name: z.string(), input: z.looseObject({}) })),
    lasting: z.boolean().optional(),
    /** They hold only while the task that the post is about waits in this state. */
    whileWaiting: z.string().optional(),
  }),
  z.object({ kind: z.literal('rule'), rule: Id }),
  z.object({ kind: z.literal('waiting'), key: z.string() }),
]);
type Card = z.infer<typeof Card>;
export type CardOf<Kind extends Card['kind']> = Extract<Card, { kind: Kind }>;

const StoredMessage = z.object({
  id: z.string(),
  at: Time,
  about: About.optional(),
  card: Card.optional(),
  /** How its approval ended, for a tap that was on its way then. */
  outcome: z.string().optional(),
});
export type StoredMessage = z.infer<typeof StoredMessage>;

/** A post, with what must be remembered of it: where a reply to it goes, and what its buttons mean. */
const Outgoing = z.object({
  spans: z.array(z.object({ text: z.string(), style: z.enum(['bold', 'code', 'copyable']).optional() })),
  buttons: z.array(z.array(z.object({ label: z.string(), data: z.string() }))).optional(),
  about: About.optional(),
  card: Card.optional(),
});
export type Outgoing = z.infer<typeof Outgoing>;

const Focus = z.object({ task: Ordinal, at: Time });
export type Focus = z.infer<typeof Focus>;

const Link = z.object({
  bot: z.string(),
  chat: z.string(),
  name: z.string(),
  /** That of the person's app, when it last said. */
  language: Language.optional(),
  at: Time,
  /** The latest updates that were acted on. */
  handled: z.array(z.string()),
  /** The replies to them that the service has not taken yet. */
  owed: z.array(Outgoing).optional(),
  messages: z.array(StoredMessage),
  /** What was sent from this chat, and has no result yet. */
  awaited: z.array(z.object({ task: Ordinal, run: Ordinal, message: Id })),
  /** The latest needs and results that were forwarded. */
  told: z.array(z.string()),
  /** Each task that has lately been the person's focus, oldest first: since when, and when it was last spoken to. */
  focuses: z.array(z.object({ task: Ordinal, since: Time, at: Time })).optional(),
  /** The last message, if it failed: a hash of its text, and the focus that it was written under. */
  failed: z.object({ hash: z.string(), focus: Focus }).optional(),
});
export type Link = z.infer<typeof Link>;

/** What a chat channel keeps across restarts and takeovers. The token is not part of it. */
export const ChatState = z.object({
  code: z.object({ hash: z.string(), expiresAt: Time }).optional(),
  link: Link.optional(),
});
export type ChatState = z.infer<typeof ChatState>;

export interface StateFile {
  get(): ChatState;
  /** Durable when it returns. */
  set(state: ChatState): void;
}

/** Several times what a service delivers at once, and weeks of replies, in a file that stays quick to write. */
const maxKept = 400;
/** Enough for a day at the desk, which is as long as a service keeps a message. */
const maxFocuses = 50;

export function trimmed(link: Link): Link {
  const firstKept = link.messages.length - maxKept;
  return {
    ...link,
    handled: link.handled.slice(-maxKept),
    told: link.told.slice(-maxKept),
    focuses: link.focuses?.slice(-maxFocuses),
    messages: link.messages.filter(({ card }, at) => card !== undefined || at >= firstKept),
  };
}
