import path from 'node:path';
import * as z from 'zod';
import { Tidying } from '../../contract/operations/tidy';
import { Task } from '../../model/task';
import { Id, Ordinal } from '../../model/values';
import { JsonFile } from '../../store/json-file';
import { mergedInto } from '../core/task-state';
import { perWork, type Work } from '../core/work';

const Status = Task.pick({ status: true, closedAt: true, touchedAt: true });
const Naming = Task.pick({ title: true, titledBy: true, formerTitles: true });
/** What a task gets only if it has none of its own. */
const Links = Task.pick({ issue: true, pullRequest: true });
const Schedule = Task.pick({ startsAt: true, repeats: true, proposed: true });
const Receiver = Status.extend({ addDirs: Task.shape.addDirs });
const Logged = Tidying.omit({ summary: true }).extend({ numbers: z.record(Id, Ordinal) });

/** What a task was before it became a redirect, and what the other task got of it. */
const Redirection = z.object({
  giver: Status.extend(Naming.shape).extend(Schedule.shape),
  addedLinks: z.array(Links.keyof()).default([]),
  addedTitles: z.array(z.string()),
  addedNotes: z.string(),
  factIds: z.array(Id).default([]),
});
export type Redirection = z.infer<typeof Redirection>;

/** A tidying, with what its undoing cannot read from the record. `numbers` are those that the runs had before. */
const Entry = z.discriminatedUnion('kind', [
  Logged.extend({ kind: z.literal('move'), receiver: Receiver, emptied: Redirection.optional() }),
  Logged.extend({
    kind: z.literal('split'),
    /** The run that went on, the one that was made of its earlier turns, and the sessions that both had a part of. */
    laterId: Id,
    earlierId: Id.optional(),
    standIns: z.array(z.object({ id: Id, of: Id })),
  }),
  Logged.extend({ kind: z.literal('merge'), receiver: Receiver, ...Redirection.shape }),
]);
export type Entry = z.infer<typeof Entry>;
export type EntryOf<Kind> = Extract<Entry, { kind: Kind }>;

/** `pending` is written just before its commit. After a crash, the store shows whether that commit happened. */
const Contents = z.object({ entries: z.array(Entry), pending: Entry.optional() });

/** The file is written whole each time. */
const mostEntries = 100;

export const tidyLog = perWork((work) => new TidyLog(work));

/** What has been tidied, oldest first. */
class TidyLog {
  /** Goes up with each tidying and undo, so that code can tell after an `await` that runs have moved. */
  revision = 0;
  private readonly file: JsonFile<z.infer<typeof Contents>>;

  constructor(private readonly work: Work) {
    const file = path.join(work.options.home.root, 'tidying.json');
    this.file = JsonFile.open(file, { version: 1, schema: Contents, initial: () => ({ entries: [] }) });
  }

  async entries(): Promise<Entry[]> {
    const { revision } = this;
    const { pending } = this.file.get();
    const committed = pending && (await this.isInStore(pending)) === (pending.undoneAt === undefined);
    if (pending && revision === this.revision) this.confirm(committed ? pending : undefined);
    return this.file.get().entries;
  }

  /** Whenever the process dies, the log and the store agree afterwards on whether `commit` happened. */
  record(entry: Entry, commit: () => void): void {
    this.revision++;
    this.file.set({ ...this.file.get(), pending: entry });
    commit();
    this.confirm(entry);
  }

  /** Drops the entries that involve a deleted task. They cannot be undone, and hold some of its words. */
  forget(number: number): void {
    const stored = this.file.get();
    const entries = stored.entries.filter(({ from, task }) => from !== number && task !== number);
    if (entries.length < stored.entries.length) this.file.set({ ...stored, entries });
  }

  private confirm(entry: Entry | undefined): void {
    const { entries } = this.file.get();
    const at = entries.findIndex(({ id }) => id === entry?.id);
    const next = !entry ? entries : at < 0 ? [...entries, entry] : entries.with(at, entry);
    this.file.set({ entries: next.slice(-mostEntries) });
  }

  private async isInStore(entry: Entry): Promise<boolean> {
    const context = await this.work.projects.findTask(entry.kind === 'merge' ? entry.from : entry.task);
    if (!context) return false;
    if (entry.kind === 'merge') return mergedInto(context.task) === entry.task;
    return (
      context.project.store.count('run', { taskId: context.task.id, id: Object.keys(entry.numbers) }) > 0
    );
  }
}
