import path from 'node:path';
import * as z from 'zod';
import { Tidying } from '../../contract/operations/tidy';
import { Task } from '../../model/task';
import { Id, Ordinal } from '../../model/values';
import { JsonFile } from '../../store/json-file';
import { perWork } from '../per-work';
import type { Work } from '../work';
import { mergedInto } from './leads-to';

const Standing = Task.pick({ status: true, closedAt: true, touchedAt: true });
const Naming = Task.pick({ title: true, titledBy: true, formerTitles: true });
const Logged = Tidying.extend({ numbers: z.record(Id, Ordinal) });

/** What a task was before it became a redirect, and what the other task got of it. */
const Absorbed = z.object({
  giver: Standing.extend(Naming.shape),
  addedTitles: z.array(z.string()),
  addedNotes: z.string(),
});
export type Absorbed = z.infer<typeof Absorbed>;

/** A tidying, with what its undoing cannot read from the record. `numbers` are those that the runs had before. */
const Entry = z.discriminatedUnion('kind', [
  Logged.extend({ kind: z.literal('move'), receiver: Standing, emptied: Absorbed.optional() }),
  Logged.extend({
    kind: z.literal('split'),
    /** The run that went on, the one that was made of its earlier turns, and the sessions that both had a part of. */
    laterId: Id,
    earlierId: Id.optional(),
    standIns: z.array(z.object({ id: Id, of: Id })),
  }),
  Logged.extend({ kind: z.literal('merge'), receiver: Standing, ...Absorbed.shape }),
]);
export type Entry = z.infer<typeof Entry>;
export type EntryOf<Kind> = Extract<Entry, { kind: Kind }>;

/** `pending` is written before its commit, and so says nothing until the store agrees. */
const Contents = z.object({ entries: z.array(Entry), pending: Entry.optional() });

/** The file is written whole each time. */
const mostEntries = 100;

export const tidyLog = perWork((work) => new TidyLog(work));

/** What has been tidied, oldest first. */
class TidyLog {
  /** Goes up with each tidying and undoing, so that a slow reader can tell that runs moved under it. */
  revision = 0;
  private readonly file: JsonFile<z.infer<typeof Contents>>;

  constructor(private readonly work: Work) {
    const file = path.join(work.setting.home.root, 'tidying.json');
    this.file = JsonFile.open(file, { version: 1, schema: Contents, initial: () => ({ entries: [] }) });
  }

  async entries(): Promise<Entry[]> {
    const { revision } = this;
    const { pending } = this.file.get();
    const committed = pending && (await this.stands(pending)) === (pending.undoneAt === undefined);
    if (pending && revision === this.revision) this.settle(committed ? pending : undefined);
    return this.file.get().entries;
  }

  /** Whenever the process dies, the log and the store agree afterwards on whether `commit` happened. */
  record(entry: Entry, commit: () => void): void {
    this.revision++;
    this.file.set({ ...this.file.get(), pending: entry });
    commit();
    this.settle(entry);
  }

  private settle(entry: Entry | undefined): void {
    const { entries } = this.file.get();
    const at = entries.findIndex(({ id }) => id === entry?.id);
    const next = !entry ? entries : at < 0 ? [...entries, entry] : entries.with(at, entry);
    this.file.set({ entries: next.slice(-mostEntries) });
  }

  private async stands(entry: Entry): Promise<boolean> {
    const held = await this.work.projects.findTask(entry.kind === 'merge' ? entry.from : entry.task);
    if (!held) return false;
    if (entry.kind === 'merge') return mergedInto(held.task) === entry.task;
    return held.project.store.count('run', { taskId: held.task.id, id: Object.keys(entry.numbers) }) > 0;
  }
}
