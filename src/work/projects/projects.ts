import { Contents } from '../../changes/contents';
import { DevamError, messageOf } from '../../model/errors';
import { Listeners } from '../../platform/listeners';
import type { Catalog, CatalogEntry } from '../../store/catalog';
import { Store } from '../../store/store';
import type { Setting } from '../work';
import { Environments } from './environments';
import type { Held, OpenProject } from './open-project';

/** The catalog's projects, with each store opened when it is first needed. */
export class Projects {
  /** The number of a task that changed, or `undefined` when more than one task may have. */
  readonly changes = new Listeners<number | undefined>();
  readonly opened = new Listeners<OpenProject>();
  readonly environments: Environments;

  private readonly stores = new Map<string, Promise<OpenProject>>();
  private closed = false;

  constructor(
    private readonly setting: Setting,
    readonly catalog: Catalog,
  ) {
    this.environments = new Environments(setting.kind, setting.environment);
  }

  entry(id: string): CatalogEntry {
    const entry = this.catalog.projects().find((project) => project.id === id);
    if (!entry) throw new DevamError('not-found', 'That project is no longer on the list.');
    return entry;
  }

  save(entry: CatalogEntry): void {
    this.catalog.save(entry);
    this.changes.emit(undefined);
  }

  placeOf({ id, storeDirectory }: CatalogEntry) {
    const { home, dist, log, requireLock } = this.setting;
    return { directory: storeDirectory, backups: home.backups(id), dist, log, requireLock };
  }

  /** A store that fails to open keeps failing, without being read again, until `shut`. */
  open(id: string): Promise<OpenProject> {
    if (this.closed)
      return Promise.reject(new DevamError('unreachable', 'Devam is handing over. Try again.'));
    const opening = this.stores.get(id) ?? this.load(this.entry(id));
    this.stores.set(id, opening);
    return opening;
  }

  /** Every project that can be opened. The overview reports the others. */
  async all(): Promise<OpenProject[]> {
    const outcomes = await Promise.allSettled(this.catalog.projects().map(({ id }) => this.open(id)));
    return outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  }

  async findTask(number: number): Promise<Held | undefined> {
    for (const project of await this.all()) {
      const task = project.store.first('task', { number });
      if (task) return { project, task };
    }
    return undefined;
  }

  async task(number: number): Promise<Held> {
    const held = await this.findTask(number);
    if (held) return held;
    const unread = this.catalog.projects().length - (await this.all()).length;
    const hint = unread > 0 ? ' It may be in a store that cannot be opened: `devam doctor` says which.' : '';
    throw new DevamError('not-found', `There is no task #${number}.${hint}`);
  }

  async forget(id: string): Promise<void> {
    this.catalog.forget(id);
    await this.shut(id);
    this.changes.emit(undefined);
  }

  async shut(id: string): Promise<void> {
    const opening = this.stores.get(id);
    this.stores.delete(id);
    const project = await opening?.catch(() => undefined);
    await project?.store.close();
  }

  async close(): Promise<void> {
    this.closed = true;
    const outcomes = await Promise.allSettled([...this.stores.keys()].map((id) => this.shut(id)));
    for (const outcome of outcomes) {
      if (outcome.status === 'rejected')
        this.setting.log.warn(`Closing a store: ${messageOf(outcome.reason)}`);
    }
  }

  private async load(entry: CatalogEntry): Promise<OpenProject> {
    const { id } = entry;
    const store = await Store.open(this.placeOf(entry));
    const [last] = store.pick('task', ['number'], {}, { order: '-number', limit: 1 });
    if (last) this.catalog.raiseTaskNumber(last.number);
    const project: OpenProject = {
      id,
      entry: () => this.entry(id),
      store,
      contents: new Contents(this.setting.home.contents(id)),
      commit: (task, changes) => {
        if (changes.length === 0) return;
        store.commit(changes);
        this.changes.emit(task?.number);
      },
      environment: () => this.environments.of(this.entry(id)),
    };
    if (!this.closed) this.opened.emit(project);
    return project;
  }
}
