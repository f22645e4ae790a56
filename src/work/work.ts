import type { OperationName, OutputOf } from '../contract/devam';
import type { Contract } from '../contract/operations/all';
import type { startKeeper } from '../keeper/client/start-keeper';
import type { Home } from '../platform/home';
import type { Log } from '../platform/log';
import type { Parsed } from '../platform/rpc';
import { Catalog } from '../store/catalog';
import { PersonFile } from '../store/person-file';
import { Audience, type Visitor } from './callers/audience';
import { Notices } from './callers/notices';
import { Projects } from './projects/projects';
import { completeRewrites, rewritesUnderWay } from './rewrites/rewriting';
import { Keepers } from './sessions/keepers';
import { TaskQueue } from './tasks/task-queue';
import { Cards } from './words/cards';
import { stopSetups } from './worktrees/stop-setup';

export interface Setting {
  home: Home;
  /** The folder of the built program. */
  dist: string;
  version: string;
  kind: 'window' | 'serve';
  log: Log;
  now(): number;
  /** The owner's own environment, which is what the agents of `devam serve` get. */
  environment?: NodeJS.ProcessEnv;
  /** Starts the keeper of a new session. The default starts a detached process. */
  startKeeper?: typeof startKeeper;
  /** Throws once this process no longer holds the owner's lock. */
  requireLock?: () => void;
  /** Called when a window wants to own, and this owner agrees. */
  onYield?: () => void;
}

/** One thing that can be done. The contract has already checked `input`. */
export type Operation<Name extends OperationName> = (
  work: Work,
  input: Parsed<Contract, Name>,
  visitor: Visitor,
) => OutputOf<Name> | Promise<OutputOf<Name>>;

/** The function behind each of some operations. */
export type Table<Some> = { [Name in keyof Some]: Operation<Name & OperationName> };

/** What the owner holds while it owns. It does nothing itself: each operation is a function over it. */
export class Work {
  readonly person: PersonFile;
  readonly projects: Projects;
  readonly audience = new Audience();
  readonly queue: TaskQueue;
  readonly keepers: Keepers;
  readonly notices: Notices;
  readonly cards: Cards;

  constructor(readonly setting: Setting) {
    this.person = PersonFile.open(setting.home);
    this.projects = new Projects(setting, Catalog.open(setting.home));
    this.queue = new TaskQueue(this.projects.changes);
    this.keepers = new Keepers(this);
    this.notices = new Notices(this);
    this.cards = new Cards(this.projects);
    this.projects.changes.add((task) => this.audience.changed(task));
    this.projects.opened.add((project) => completeRewrites(this, project));
  }

  async close(): Promise<void> {
    await stopSetups(this);
    await rewritesUnderWay(this);
    await this.keepers.release();
    this.notices.close();
    await this.projects.close();
  }
}
