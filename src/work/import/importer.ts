import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { PastTurn } from '../../agents/history/past-session';
import type { OpenProject } from '../core/projects';
import type { Work } from '../core/work';
import { nextBatch, type ImportBatch, type ParsedTranscript } from './import-batch';

/** A commit costs a sync of the disk, and stalls the owner for as long as it is large. */
const commitSize = { records: 200, characters: 1024 * 1024 };
/** Reserving costs several syncs. An import that is cancelled leaves at most this many numbers unused. */
const numbersAtOnce = 100;

/** Takes readings into a project's record, several to a commit. Any number of these can be at work at once. */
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

  async add(reading: ParsedTranscript): Promise<void> {
    const load = reading.past.turns.reduce((sum, turn) => sum + loadOf(turn), 3 / commitSize.records);
    if (this.load + load > 1) await this.finish();
    this.waiting.push(reading);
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
    const steps = this.waiting.flatMap((reading) => {
      const step = nextBatch(reading, { store, isInherited, nextNumber: () => this.nextNumber() });
      for (const { key } of step?.added ?? []) uncommitted.add(key);
      return step ? [{ ...step, reading }] : [];
    });
    this.waiting = steps.filter(({ more }) => more).map(({ reading }) => reading);

    store.commit(steps.flatMap(({ changes }) => changes));
    for (const step of steps) {
      this.count(step, step.reading);
      if (step.changes.length > 0) this.work.projects.changes.emit(step.task);
    }
  }

  private count({ outcome, added }: ImportBatch, reading: ParsedTranscript): void {
    this.counts.turns += added.length;
    if (!this.counted.has(reading)) this.counts[outcome] += 1;
    this.counted.add(reading);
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
