import * as z from 'zod';
import { Language } from '../../i18n/languages';
import { Channel, Ordinal } from '../../model/values';
import { Nothing, operation, type Access } from './operation';

/** Who is calling. A connection sends it first, with `caller.hello`. */
export const Caller = z.object({
  channel: Channel,
  /** The device or account, for the record of approvals. */
  name: z.string().optional(),
  /** Without this, as in an untrusted window, it may read and nothing more. */
  trusted: z.boolean().default(false),
  /** The caller is a process inside one of Devam's runs. It can never answer an approval. */
  insideRun: z.boolean().default(false),
  /** An MCP caller reaches one project: that of the run whose token it has, or else the one that holds `directory`. */
  runToken: z.string().optional(),
  directory: z.string().optional(),
  timeZone: z.string().optional(),
  /** The language of the results and errors that it gets. */
  language: Language.default('en'),
  /** It wants events. */
  listens: z.boolean().default(false),
});
export type Caller = z.infer<typeof Caller>;

/** Only the editor and the command line are local. Any other channel, today's or a new one, is remote. */
export function accessOf({ channel, trusted, insideRun, runToken }: Caller): Access {
  if (channel === 'mcp' || runToken !== undefined) return 'mcp';
  if (!trusted) return 'untrusted';
  if (channel !== 'editor' && channel !== 'cli') return 'remote';
  return insideRun ? 'run' : 'desk';
}

export const callerOperations = {
  'caller.hello': operation(
    Caller.shape,
    z.object({ version: z.string(), owner: z.enum(['window', 'serve']), pid: z.number() }),
    ['untrusted'],
  ),
  /** What a window is showing. It decides who is notified, and what counts as seen. */
  'caller.state': operation(
    { focused: z.boolean(), watching: z.object({ task: Ordinal, run: Ordinal }).optional() },
    Nothing,
    ['untrusted'],
  ),
  /** The person has just saved, created, renamed or deleted this file or folder, so no running turn is credited with that. */
  'caller.saved': operation({ file: z.string() }, Nothing, ['untrusted']),
  'owner.pulse': operation({}, Nothing, ['untrusted', 'run', 'remote', 'mcp']),
  /** Asks `devam serve` to hand over to a window. A window that owns says no. */
  'owner.yield': operation({}, z.boolean()),
};

export function timeZoneOf({ timeZone }: Caller): string {
  return timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
}
