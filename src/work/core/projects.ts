import { Contents } from '../../changes/contents';
import { joined, msg } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError, messageOf } from '../../model/errors';
import type { Task } from '../../model/task';
import { Listeners } from '../../platform/listeners';
import type { Catalog, CatalogEntry } from '../../store/catalog';
import type { Change } from '../../store/change';
import { Store } from '../../store/store';
import { Environments } from './environments';
import type { OwnerOptions } from './options';

/** A project whose store is open. */
export interface OpenProject {
  id: string;
  entry(): CatalogEntry;
  store: Store;
  contents: Contents;
  /** Makes the changes durable, then tells whoever listens that `task` changed (or, without one, the project). */
  commit(task: Pick<Task, 'number'> | undefined, changes: Change[]): void;
  /** Its launch profile's environment. Throws `untrusted` when nobody has given one. */
  environment(): Promise<Environment>;
  /** By task id, while `devam claude` or `devam codex` is starting that task's agent. */
  terminalLaunches: Map<string, TerminalLaunch>;
  /** The ids of the tasks whose worktrees are being made. */
  settingUp: Set<string>;
}

/** What an agent gets from the terminal that starts it, for that launch only. */
interface TerminalLaunch {
  environment: Environment;
  args: string[];
  /** A folder within the run's directory. */
  cwd?: string;
}

/** A task with the project that holds it. `task` is as it was read: read it again after an `await`. */
export interface TaskContext {
  project: OpenProject;
  task: Task;
}

/** Damage in a part of a store that nobody reads is looked for once the first requests have been answered. */
const verifyAfterMs = 1000;

/** The catalog's projects, with each store opened when it is first needed. */
export class Projects {
  /** The number of a task that changed, or `undefined` when more than one task may have. */
  readonly changes = new Listeners<number | undefined>();
  readonly opened = new Listeners<OpenProject>();
  readonly environments: Environments;

  private readonly stores = new Map<string, Promise<OpenProject>>();
  private closed = false;

  constructor(
    private readonly options: OwnerOptions,
    readonly catalog: Catalog,
  ) {
    this.environments = new Environments(options.kind, options.environment);
  }

  entry(id: string): CatalogEntry {
    const entry = this.catalog.projects().find((project) => project.id === id);
    if (!entry) throw new DevamError('not-found', msg`That project is no longer on the list.`);
    return entry;
  }

  save(entry: CatalogEntry): void {
    this.catalog.save(entry);
    this.changes.emit(undefined);
  }

  storeLocation({ id, storeDirectory }: CatalogEntry) {
    const { home, dist, log, requireLock } = this.options;
    return { directory: storeDirectory, backups: home.backups(id), dist, log, requireLock };
  }

  /** A store that fails to open keeps failing, without being read again, until `closeStore`. */
  async open(id: string): Promise<OpenProject> {
    if (this.closed) throw new DevamError('unreachable', msg`Devam is handing over. Try again.`);
    const opening = this.stores.get(id) ?? this.load(this.entry(id));
    this.stores.set(id, opening);
    const project = await opening;
    if (project.store.fault) throw project.store.fault;
    return project;
  }

  /** Every project that can be opened. The overview reports the others. */
  async all(): Promise<OpenProject[]> {
    const outcomes = await Promise.allSettled(this.catalog.projects().map(({ id }) => this.open(id)));
    return outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  }

  async findTask(number: number): Promise<TaskContext | undefined> {
    for (const project of await this.all()) {
      const task = project.store.first('task', { number });
      if (task) return { project, task };
    }
    return undefined;
  }

  async task(number: number): Promise<TaskContext> {
    const context = await this.findTask(number);
    if (context) return context;
    const unread = this.catalog.projects().length - (await this.all()).length;
    const hint = unread > 0 && msg`It may be in a store that cannot be opened: \`devam doctor\` says which.`;
    throw new DevamError('not-found', joined([msg`There is no task #${number}.`, hint]));
  }

  async forget(id: string): Promise<void> {
    this.catalog.forget(id);
    await this.closeStore(id);
    this.changes.emit(undefined);
  }

  async closeStore(id: string): Promise<void> {
    const released = this.releaseFiles(id);
    this.stores.delete(id);
    await released;
  }

  /** Closes a store without letting the next caller open it again. */
  async releaseFiles(id: string): Promise<void> {
    const project = await this.stores.get(id)?.catch(() => undefined);
    await project?.store.close();
  }

  async close(): Promise<void> {
    this.closed = true;
    const outcomes = await Promise.allSettled([...this.stores.keys()].map((id) => this.closeStore(id)));
    for (const outcome of outcomes) {
      if (outcome.status === 'rejected')
        this.options.log.warn(`Closing a store: ${messageOf(outcome.reason)}`);
    }
  }

  private async load(entry: CatalogEntry): Promise<OpenProject> {
    const { id } = entry;
    const store = await Store.open(this.storeLocation(entry));
    const [last] = store.pick('task', ['number'], {}, { order: '-number', limit: 1 });
    if (last) this.catalog.raiseTaskNumber(last.number);
    const project: OpenProject = {
      id,
      entry: () => this.entry(id),
      store,
      contents: new Contents(this.options.home.contents(id)),
      commit: (task, changes) => {
        if (changes.length === 0) return;
        store.commit(changes);
        this.changes.emit(task?.number);
      },
      environment: () => this.environments.of(this.entry(id)),
      terminalLaunches: new Map(),
      settingUp: new Set(),
    };
    const verify = () =>
      store.verify().catch(() => {
        if (store.fault) this.changes.emit(undefined);
      });
    setTimeout(() => void verify(), verifyAfterMs).unref();
    if (!this.closed) this.opened.emit(project);
    return project;
  }
}
