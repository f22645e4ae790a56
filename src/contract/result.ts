import * as z from 'zod';
import { MessageState } from '../model/message';
import { Id, Ordinal } from '../model/values';
import { Choice } from './intent';
import { MemoryLine } from './operations/memory';
import { RelatedTask } from './summaries';

/** What came of sending words to a run, or of starting or continuing one. */
export const Sent = z.object({
  task: Ordinal,
  /** Absent for a task that was only written down. */
  run: Ordinal.optional(),
  agent: z.string().optional(),
  /** How the conversation was reached: started, attached to, resumed, or begun again from the brief. */
  way: z.enum(['new', 'attach', 'resume', 'brief']).optional(),
  message: z.object({ id: Id, state: MessageState }).optional(),
  /** With a task's first run: the earlier tasks that its agent was told of. `summary` names them too. */
  related: z.array(RelatedTask).optional(),
  /** One line that says which task and run took it, and how. */
  summary: z.string(),
  warnings: z.array(z.string()),
});
export type Sent = z.infer<typeof Sent>;

/** An answer from the record, in the language of the question. Every string in it is plain text. */
export const Recall = z.object({
  heading: z.string(),
  sections: z.array(
    z.object({
      heading: z.string(),
      items: z.array(
        z.object({ text: z.string(), task: Ordinal.optional(), hasChanges: z.boolean().optional() }),
      ),
    }),
  ),
  /** The same, ready to copy. */
  text: z.string(),
});
export type Recall = z.infer<typeof Recall>;

/** `offers` are what the person may want next, such as Undo. Each is acted on with `words.act`. */
const told = { summary: z.string(), offers: z.array(Choice).optional() };
const answer = {
  task: Ordinal.optional(),
  from: z.string().optional(),
  to: z.string().optional(),
  recall: Recall,
  ...told,
};

/** What came of an intent, or of words. `diff` and `findings` leave the showing to the surface. */
export const Result = z.discriminatedUnion('action', [
  Sent.extend({
    action: z.enum([
      'new',
      'continue',
      'review',
      'handoff',
      'retry',
      'rival',
      'redirect',
      'undo',
      'revert',
      'step',
      'check',
      'pr',
      'configure',
      'schedule',
    ]),
    /** With `undo`: the words that were taken back. */
    text: z.string().optional(),
    ...told,
  }),
  z.object({ action: z.literal('recall'), ...answer }),
  z.object({ action: z.literal('status'), ...answer }),
  z.object({ action: z.literal('backlog'), ...answer }),
  z.object({ action: z.enum(['diff', 'stop', 'done', 'findings']), task: Ordinal, ...told }),
  /** With no `task`, the line is the project's. */
  z.object({ action: z.literal('remember'), task: Ordinal.optional(), line: MemoryLine, ...told }),
  z.object({ action: z.literal('ask'), choices: z.array(Choice), candidates: z.array(Ordinal), ...told }),
]);
export type Result = z.infer<typeof Result>;
