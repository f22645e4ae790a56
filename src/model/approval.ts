import * as z from 'zod';
import { msg, recorded, type Phrase } from '../i18n/phrase';
import { Amendment } from './memory';
import { describeScope, RuleScope } from './rule';
import { Channel, Id, Time } from './values';

const Question = z.object({
  text: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  multiple: z.boolean(),
});

/** One way to answer that the agent offers. Its plain allow and its plain deny have no `id`. */
const Choice = z.object({
  decision: z.enum(['allow', 'deny']),
  id: z.string().optional(),
  label: z.string(),
});
export type Choice = z.infer<typeof Choice>;

/** The id of the choice that allows a request and makes a rule of its `always`. To the agent it is a plain allow. */
export const always = 'always';

/** `always` is what the agent offers to allow from now on. Read it and `choices` through `choicesOf`. */
const ask = <const Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({
    kind: z.literal(kind),
    ...shape,
    choices: z.array(Choice).optional(),
    always: RuleScope.optional(),
  });

/** What an agent asks, exactly and whole. */
export const Ask = z.discriminatedUnion('kind', [
  ask('command', { command: z.string(), directory: z.string(), reason: z.string().optional() }),
  ask('files', { paths: z.array(z.string()), preview: z.string() }),
  ask('plan', { plan: z.string() }),
  ask('questions', { questions: z.array(Question) }),
  /** Any other tool, with its input as JSON. */
  ask('tool', { tool: z.string(), input: z.string() }),
  /** A dialog that only the agent's terminal can answer. */
  ask('terminal', { description: z.string() }),
]);
export type Ask = z.infer<typeof Ask>;

/** `choice` is the id of one of the ask's choices. */
export const Answer = z.discriminatedUnion('decision', [
  z.object({ decision: z.literal('allow'), choice: z.string().optional() }),
  z.object({ decision: z.literal('deny'), choice: z.string().optional(), reason: z.string().optional() }),
  /** For each question, in order, the labels chosen. With `freeText`, they may also be the person's own words. */
  z.object({
    decision: z.literal('choose'),
    choices: z.array(z.array(z.string())),
    freeText: z.boolean().optional(),
  }),
]);
export type Answer = z.infer<typeof Answer>;

/** `answer` is absent where the person answered in the terminal and the agent does not say how. */
const Answered = z.object({
  answer: Answer.optional(),
  channel: Channel,
  by: z.string().optional(),
  /** The rule that gave this answer. `channel` and `by` are then those of whoever made the rule. */
  rule: Id.optional(),
  at: Time,
});

/** One question from an agent. It is `resolved` only once the agent has taken an answer. */
export const Approval = z.object({
  id: Id,
  taskId: Id,
  runId: Id,
  launchId: Id,
  ask: Ask,
  state: z.enum(['pending', 'answer-sent', 'resolved', 'expired']),
  askedAt: Time,
  answered: Answered.optional(),
  /** When the rule that its answer made was revoked. */
  revokedAt: Time.optional(),
  /** Answers whose sending failed. The agent may have got one all the same, and then says which. */
  failedSends: z.array(Answered).optional(),
  amendment: Amendment.optional(),
});
export type Approval = z.infer<typeof Approval>;

export function isSameAnswer(one: Answer | undefined, other: Answer): boolean {
  // Parsing puts the fields in one order, and JSON leaves out those that are undefined.
  return one !== undefined && JSON.stringify(Answer.parse(one)) === JSON.stringify(Answer.parse(other));
}

interface Button {
  label: Phrase;
  answer: Exclude<Answer, { decision: 'choose' }>;
}

/** The buttons for an ask, in order: the agent's own choices, or else the usual ones. A question's options are not among them. */
export function choicesOf(ask: Ask): Button[] {
  const buttons = onceOnly(ask);
  if (!ask.always) return buttons;
  const label = msg`In this task, always allow ${describeScope(ask.always)}`;
  return [...buttons, { label, answer: { decision: 'allow', choice: always } }];
}

function onceOnly({ kind, choices }: Ask): Button[] {
  if (choices)
    return choices.map(({ decision, id, label }) => ({
      label: recorded(label),
      answer: { decision, choice: id },
    }));
  if (kind === 'terminal') return [];
  if (kind === 'questions') return [{ label: msg`Decline`, answer: { decision: 'deny' } }];
  return [
    { label: kind === 'plan' ? msg`Go ahead` : msg`Allow once`, answer: { decision: 'allow' } },
    { label: msg`Deny`, answer: { decision: 'deny' } },
  ];
}
