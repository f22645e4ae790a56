import * as z from 'zod';
import { Id, Ordinal } from '../model/values';

/** Something worth interrupting the person for. One window gets it, and none while they watch that terminal. */
export const Notice = z.object({
  /** `told` is a plain fact that they should know, such as a resume that fell back on the brief. */
  kind: z.enum(['blocked', 'failed', 'finished', 'told']),
  task: Ordinal,
  title: z.string(),
  /** A task that has not started has no run, and its `agentName` is empty. */
  run: Ordinal.optional(),
  agentName: z.string(),
  text: z.string(),
  approval: Id.optional(),
});
export type Notice = z.infer<typeof Notice>;

export const OwnerEvent = z.discriminatedUnion('type', [
  /** Read again what you show of these tasks (`nextOverview`). Without `tasks`, anything may have changed. */
  z.object({ type: z.literal('changed'), tasks: z.array(Ordinal).optional() }),
  z.object({ type: z.literal('notice'), notice: Notice }),
  /** How a slow request of this caller is going. `id` is the request's. */
  z.object({ type: z.literal('progress'), id: Id, text: z.string() }),
]);
export type OwnerEvent = z.infer<typeof OwnerEvent>;

/** What the owner may ask of a client. A client passes over events that it does not know. */
export const clientOperations = { event: { input: z.unknown(), output: z.void() } };
