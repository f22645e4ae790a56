import type { KeeperEvent } from '../../model/keeper-event';
import type { Run } from '../../model/run';
import type { Launch } from '../../model/session';
import type { Change } from '../../store/change';
import type { Held } from '../projects/open-project';
import type { Work } from '../work';

/** Where and when one keeper event happened. */
export interface Recording extends Held {
  work: Work;
  run: Run;
  launch: Launch;
  at: number;
}

/** What an event does: changes that are committed with its number, and what follows once they are durable. */
export interface Effect {
  changes?: Change[];
  launch?: Partial<Launch> | 'over';
  afterwards?: () => unknown;
}

export type Recorder<Type extends KeeperEvent['type']> = (
  recording: Recording,
  event: Extract<KeeperEvent, { type: Type }>,
) => Effect;
