import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import type { AgentHost } from '../adapter';
import type { Connection } from './relay';

const NotReady = z.object({ status: z.enum(['notConfigured', 'updateRequired']) });

const noSandbox = String(
  msg`Codex's Windows sandbox is not set up. Run codex once by itself to set it up, then stop and continue this run.`,
);

/** A TUI with `--remote` does not offer to set the sandbox up. That takes an administrator's consent, so Devam only says so. */
export async function checkWindowsSandbox(
  connection: Pick<Connection, 'call'>,
  host: Pick<AgentHost, 'signal'>,
): Promise<void> {
  const readiness = await connection.call('windowsSandbox/readiness', {}).catch(() => undefined);
  if (NotReady.safeParse(readiness).success) host.signal({ type: 'missing', signals: [noSandbox] });
}
