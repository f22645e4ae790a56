import type { OperationName, OutputOf } from '../../contract/devam';
import type { Contract } from '../../contract/operations/all';
import type { WithPhrases } from '../../i18n/phrase';
import type { Parsed } from '../../platform/rpc';
import { Catalog, PersonFile } from '../../store/catalog';
import { Connections, type Connection } from './connections';
import { Keepers, type RecordEvents } from './keepers';
import { Notices } from './notices';
import type { OwnerOptions } from './options';
import { Projects } from './projects';
import { TaskLocks } from './task-locks';

/** One thing that can be done. The contract has already checked `input`. */
export type Operation<Name extends OperationName> = (
  work: Work,
  input: Parsed<Contract, Name>,
  connection: Connection,
) => WithPhrases<OutputOf<Name>> | Promise<WithPhrases<OutputOf<Name>>>;

/** The function behind each of some operations. */
export type HandlerTable<Some> = { [Name in keyof Some]: Operation<Name & OperationName> };

/** What `core` needs of the rooms above it. `open-work.ts` supplies it. */
interface WorkHooks {
  recordEvents(work: Work, ...events: Parameters<RecordEvents>): void;
  beforeClose(work: Work): Promise<void>;
}

/** What the owner holds while it owns. It does nothing itself: each operation is a function over it. */
export class Work {
  readonly person: PersonFile;
  readonly projects: Projects;
  readonly connections = new Connections();
  readonly locks: TaskLocks;
  readonly keepers: Keepers;
  readonly notices: Notices;

  constructor(
    readonly options: OwnerOptions,
    private readonly hooks: WorkHooks,
  ) {
    this.person = PersonFile.open(options.home);
    this.projects = new Projects(options, Catalog.open(options.home));
    this.locks = new TaskLocks(this.projects.changes);
    this.keepers = new Keepers(options, (...events) => hooks.recordEvents(this, ...events));
    this.notices = new Notices(this.connections, options.log);
    this.projects.changes.add((task) => this.connections.changed(task));
  }

  async close(): Promise<void> {
    await this.hooks.beforeClose(this);
    await this.keepers.release();
    this.notices.close();
    await this.projects.close();
  }
}

/** State that one feature keeps for as long as an owner owns. It is made when it is first asked for. */
export function perWork<T extends object>(create: (work: Work) => T): (work: Work) => T {
  const made = new WeakMap<Work, T>();
  return (work) => {
    const state = made.get(work) ?? create(work);
    made.set(work, state);
    return state;
  };
}
