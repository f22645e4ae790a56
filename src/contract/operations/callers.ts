import * as z from 'zod';
import { Channel, Ordinal } from '../../model/values';
import { Language } from '../language';
import { Nothing, operation } from './operation';

/** Who is calling. It is said once, first. */
export const Caller = z.object({
  channel: Channel,
  /** The device or account, for the record of approvals. */
  name: z.string().optional(),
  /** False for an untrusted window, which may read and nothing more. */
  trusted: z.boolean().default(true),
  /** The caller is a process inside one of Devam's runs. It can never answer an approval. */
  insideRun: z.boolean().default(false),
  /** An MCP caller reaches one project: that of the run whose token it has, or else the one that holds `directory`. */
  runToken: z.string().optional(),
  directory: z.string().optional(),
  timeZone: z.string().optional(),
  /** Of the sentences that it is given to show. Errors are always English. */
  language: Language.default('en'),
  /** It wants events. */
  listens: z.boolean().default(false),
});
export type Caller = z.infer<typeof Caller>;

export const callerOperations = {
  'caller.hello': {
    input: Caller,
    output: z.object({ version: z.string(), owner: z.enum(['window', 'serve']), pid: z.number() }),
  },
  /** What a window has in front. It decides who is notified, and what counts as seen. */
  'caller.state': operation(
    { focused: z.boolean(), watching: z.object({ task: Ordinal, run: Ordinal }).optional() },
    Nothing,
  ),
  /** The person saved this file, so a turn that is running must not be credited with it in silence. */
  'caller.saved': operation({ file: z.string() }, Nothing),
  'owner.pulse': operation({}, Nothing),
  /** Asks `devam serve` to hand over to a window. A window that owns says no. */
  'owner.yield': operation({}, z.boolean()),
};
