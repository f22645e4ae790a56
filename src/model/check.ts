import * as z from 'zod';
import { Time } from './values';

/** One run of the project's check command (the setting `devam.check`). */
export const Check = z.object({
  command: z.string(),
  directory: z.string(),
  passed: z.boolean(),
  /** Cut to what matters. */
  output: z.string(),
  startedAt: Time,
  endedAt: Time,
  timedOut: z.boolean().optional(),
  /** Under "until green": the failure was `sent-back` to the agent, or not, as it `repeated` or there were `no-tries` left. */
  sequel: z.enum(['sent-back', 'repeated', 'no-tries']).optional(),
});
export type Check = z.infer<typeof Check>;
