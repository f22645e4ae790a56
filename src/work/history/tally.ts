import type { ImportSummary, SkipReason } from '../../contract/operations/history';
import { plural } from '../../model/text';

const sentences: Record<SkipReason, (count: number) => string> = {
  empty: (count) => `${plural(count, 'session')} with no prompt`,
  'title-writing': (count) => `${plural(count, 'session')} that only wrote a title`,
  'sub-agent': (count) => `${plural(count, 'session')} of sub-agents`,
  own: (count) => `${plural(count, 'session')} that Devam already recorded itself`,
  deleted: (count) => `${plural(count, 'session')} whose task you deleted`,
  unreadable: (count) => `${plural(count, 'transcript')} that could not be read`,
  'damaged-line': (count) => `${plural(count, 'damaged line')}, not valid JSON`,
  'unfinished-line': (count) => `${plural(count, 'half-written last line')}, to be read once finished`,
  'long-line': (count) => `parts of ${plural(count, 'line')} longer than 2 MB`,
};

const faults = new Set<SkipReason>(['unreadable', 'damaged-line', 'unfinished-line', 'long-line']);
const mostFilesNamed = 5;

/** What an import left out, and why. */
export class Tally {
  private readonly reasons = new Map<SkipReason, { count: number; files: string[] }>();

  add(reason: SkipReason, file: string, count = 1): void {
    if (count === 0) return;
    const sum = this.reasons.get(reason) ?? { count: 0, files: [] };
    sum.count += count;
    if (faults.has(reason) && sum.files.length < mostFilesNamed) sum.files.push(file);
    this.reasons.set(reason, sum);
  }

  list(): ImportSummary['skipped'] {
    return [...this.reasons].map(([reason, sum]) => ({ reason, ...sum, text: sentences[reason](sum.count) }));
  }
}
