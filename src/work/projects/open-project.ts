import type { Contents } from '../../changes/contents';
import type { Environment } from '../../model/agent';
import type { Task } from '../../model/task';
import type { CatalogEntry } from '../../store/catalog';
import type { Change } from '../../store/change';
import type { Store } from '../../store/store';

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
}

/** A task with the project that holds it. `task` is as it was read: read it again after an `await`. */
export interface Held {
  project: OpenProject;
  task: Task;
}
