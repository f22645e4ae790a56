import type { startKeeper } from '../../keeper/client/start-keeper';
import type { Clock } from '../../platform/clock';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';

export interface OwnerOptions {
  home: Home;
  /** The folder of the built program. */
  dist: string;
  version: string;
  kind: 'window' | 'serve';
  log: Log;
  now(): number;
  /** Starts a long timer. Tests pass one that they can move forward. */
  after?: Clock['after'];
  /** The owner's own environment, which is what the agents of `devam serve` get. */
  environment?: NodeJS.ProcessEnv;
  /** Starts the keeper of a new session. The default starts a detached process. */
  startKeeper?: typeof startKeeper;
  /** Throws once this process no longer holds the owner's lock. */
  requireLock?: () => void;
  /** Called when a window wants to own, and this owner agrees. */
  onYield?: () => void;
}
