import * as z from 'zod';
import type { OwnerEvent } from '../../contract/events';
import type { ErrorCode } from '../../model/errors';
import { Ordinal } from '../../model/values';
import { PageAction } from './page-action';

/** A message from a page. One with an `id` gets a `reply` or a `failure`. */
export const FromPage = z.discriminatedUnion('type', [
  /** Sent each time that the page loads. Nothing is posted to it before. */
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('call'), id: z.number(), name: z.string(), input: z.looseObject({}) }),
  /** Without `task`, it is for the page's own. */
  z.object({ type: z.literal('act'), id: z.number(), task: Ordinal.optional(), action: PageAction }),
  /** Unsent typing. Without `value`, it was sent or dropped. */
  z.object({ type: z.literal('draft'), key: z.string(), value: z.string().optional() }),
]);
export type FromPage = z.infer<typeof FromPage>;

/** Where on its page a task is opened. A `turn` with no `run` is the current run's. */
export interface Spot {
  run?: number;
  turn?: number;
  /** `conversation` is that of a run whose agent has no terminal. */
  section?: 'overview' | 'findings' | 'conversation';
  /** Text to unfold and scroll to, such as the word that a search found. */
  find?: string;
}

export type Drafts = Record<string, string>;

/** `cancelled`: the person closed a question of the editor's, so there is nothing to report. */
export type FailureCode = ErrorCode | 'cancelled';

export type ToPage =
  | { type: 'start'; task: number; drafts: Drafts }
  | { type: 'reveal'; spot: Spot }
  | { type: 'event'; event: OwnerEvent }
  | { type: 'reply'; id: number; output: unknown }
  | { type: 'failure'; id: number; message: string; code?: FailureCode };
