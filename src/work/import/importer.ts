import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { PastTurn } from '../../agents/history/past-session';
import type { OpenProject } from '../core/projects';
import type { Work } from '../core/work';
import { nextBatch, type ImportBatch, type ParsedTranscript } from './import-batch';

/** A commit costs a sync of the disk, and stalls the owner for as long as it is large. */
const commitSize = { records: 120, characters: 512 * 1024 };
/** Reserving costs several syncs. An import that is cancelled leaves at most this many numbers unused. */
const numbersAtOnce = 100;

/** Records parsed transcripts, several in each commit. Several importers may run at once. */
export class TranscriptImporter {
  readonly counts = { imported: 0, updated: 0, unchanged: 0, turns: 0 };
  private waiting: ParsedTranscript[] = [];
  private load = 0;
  private numbers = { next: 0, end: 0 };
  private readonly counted = new WeakSet<ParsedTranscript>();

  /** `expected` is how many tasks it may have to make. */
  constructor(
    private readonly work: Work,
    private readonly project: OpenProject,
    private expected = 0,
  ) {}

  async add(transcript: ParsedTranscript): Promise<void> {
    const load = transcript.past.turns.reduce((sum, turn) => sum + loadOf(turn), 3 / commitSize.records);
    if (this.load + load > 1) await this.finish();
    this.waiting.push(transcript);
    this.load += load;
  }

  async finish(): Promise<void> {
    while (this.waiting.length > 0) {
      await yieldToEventLoop();
      this.commit();
    }
    this.load = 0;
  }

  private commit(): void {
    const { store } = this.project;
    const uncommitted = new Set<string>();
    const isInherited = ({ key, startedAt }: PastTurn) =>
      uncommitted.has(key) || store.pick('turn', ['id'], { startedAt }).some(({ id }) => id.startsWith(key));
    const batches = this.waiting.flatMap((transcript) => {
      const batch = nextBatch(transcript, {
        project: this.project,
        isInherited,
        nextNumber: () => this.nextNumber(),
      });
      for (const { key } of batch?.added ?? []) uncommitted.add(key);
      return batch ? [{ ...batch, transcript }] : [];
    });
    this.waiting = batches.filter(({ more }) => more).map(({ transcript }) => transcript);

    store.commit(batches.flatMap(({ changes }) => changes));
    for (const batch of batches) {
      this.count(batch, batch.transcript);
      if (batch.changes.length > 0) this.work.projects.changes.emit(batch.task);
    }
  }

  private count({ outcome, added }: ImportBatch, transcript: ParsedTranscript): void {
    this.counts.turns += added.length;
    if (!this.counted.has(transcript)) this.counts[outcome] += 1;
    this.counted.add(transcript);
  }

  private nextNumber(): number {
    if (this.numbers.next === this.numbers.end) {
      const count = Math.min(Math.max(this.expected, 1), numbersAtOnce);
      const next = this.work.projects.catalog.reserveTaskNumbers(count);
      this.numbers = { next, end: next + count };
      this.expected -= count;
    }
    return this.numbers.next++;
  }
}

/** The share of a commit that a turn takes. */
function loadOf({ prompts, answer = '', touched }: PastTurn): number {
  const characters = prompts.reduce((sum, { text }) => sum + text.length, answer.length);
  return (1 + prompts.length + touched.size) / commitSize.records + characters / commitSize.characters;
}
