import * as z from 'zod';
import type { ErrorCode } from '../../model/errors';
import { PageAction } from './page-action';

/** The operations that a page may call, each for its own task only. */
export const PageOperation = z.enum([
  'task.show',
  'task.brief',
  'task.notes',
  'project.notes',
  'memory.read',
  'memory.remember',
  'memory.amend',
  'memory.offer',
  'run.continue',
  'message.send',
  'message.edit',
  'message.move',
  'words.pending',
  'words.act',
  'completion.commands',
  'completion.files',
  'changes.read',
  'run.configure',
  'run.follow',
  'agent.options',
  'message.cancel',
  'approval.answer',
  'rule.list',
  'rule.revoke',
  'findings.mark',
  'findings.send',
  'findings.recheck',
]);
export type PageOperation = z.infer<typeof PageOperation>;

/** A message from a page. One with an `id` gets a `reply` or a `failure`. */
export const FromPage = z.discriminatedUnion('type', [
  /** Sent each time that the page loads. Nothing is posted to it before. */
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('call'), id: z.number(), name: PageOperation, input: z.looseObject({}) }),
  z.object({ type: z.literal('act'), id: z.number(), action: PageAction }),
  /** Unsent typing. Without `value`, it was sent or dropped. */
  z.object({ type: z.literal('draft'), key: z.string(), value: z.string().optional() }),
]);
export type FromPage = z.infer<typeof FromPage>;

/** Where on its page a task is opened. A `turn` with no `run` is the current run's. */
export interface Spot {
  run?: number;
  turn?: number;
  section?: 'findings';
  /** Text to unfold and scroll to, such as the word that a search found. */
  find?: string;
}

export type Drafts = Record<string, string>;

export type ToPage =
  | { type: 'start'; task: number; drafts: Drafts }
  | { type: 'reveal'; spot: Spot }
  | { type: 'changed' }
  | { type: 'reply'; id: number; output: unknown }
  | { type: 'failure'; id: number; message: string; code?: ErrorCode };
