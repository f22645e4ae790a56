import * as z from 'zod';
import type { Launch, Session } from './session';
import type { Turn } from './turn';

/** How a run stands. It is derived each time, never stored. */
export const Standing = z.enum([
  'starting',
  'working',
  /** Its agent waits for the person. */
  'waiting',
  /** Alive, but its agent does not say what it is doing. */
  'running',
  /** It has finished a turn that the person has not looked at. */
  'unread',
  'idle',
  'failed',
  /** Its process died under it. Continue takes it up again. */
  'interrupted',
  'stopped',
]);
export type Standing = z.infer<typeof Standing>;

export interface RunFacts {
  launch: Launch | undefined;
  session: Session | undefined;
  lastTurn: Pick<Turn, 'state' | 'unseen'> | undefined;
  queued: number;
}

export function standingOf({ launch, session, lastTurn, queued }: RunFacts): Standing {
  if (launch?.activity === 'starting' || launch?.activity === 'waiting') return launch.activity;
  if (launch?.activity === 'unknown') return 'running';
  if (launch && (launch.activity === 'working' || lastTurn?.state === 'running' || queued > 0))
    return 'working';
  if (session?.state === 'lost') return 'interrupted';
  if (lastTurn?.state === 'failed' || session?.ending?.reason === 'failed') return 'failed';
  if (lastTurn?.unseen) return 'unread';
  return launch ? 'idle' : 'stopped';
}

export function isBusy(standing: Standing): boolean {
  return standing === 'starting' || standing === 'working';
}
