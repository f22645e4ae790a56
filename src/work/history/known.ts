import type { Session } from '../../model/session';
import type { Store } from '../../store/store';

/** What the record has of one conversation. Tidying and the agent's own resume can spread it over several runs. */
export interface Known {
  /** The one that new turns are added to. */
  session: Session;
  imported: Session['imported'];
  /** A keeper has recorded, or is recording, whatever began up to this time. */
  heldUntil: number;
}

export function knownOf(store: Store, providerId: string): Known | undefined {
  const sessions = store.find('session', { providerId }).sort((a, b) => a.openedAt - b.openedAt);
  const session = sessions.at(-1);
  if (!session) return undefined;
  const holds = sessions.map(({ state, ending, endedAt = 0 }) =>
    state === 'starting' || state === 'live' ? Infinity : ending ? endedAt : -Infinity,
  );
  const imported = sessions.findLast((each) => each.imported)?.imported;
  return { session, imported, heldUntil: Math.max(...holds) };
}
