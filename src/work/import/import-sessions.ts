import type { Flaw } from '../../agents/history/json-lines-file';
import type { ImportSummary, SkipReason } from '../../contract/operations/history';
import { groupBy } from '../../model/group-by';
import { plural } from '../../model/text';
import { recordedAgent } from '../core/agents';
import type { OpenProject } from '../core/projects';
import { perWork, type Operation, type Work } from '../core/work';
import { historySettings } from './history-settings';
import { TranscriptImporter } from './importer';
import { scanTranscripts, type ScannedTranscript } from './scan';
import { isCurrent, pastSessionOf } from './transcripts';

/** Often enough to look alive, and seldom enough for a terminal that prints each on a line. */
const progressMs = 1000;
/** Their pieces can all arrive together, and are then parsed in one stall. */
const filesAtOnce = 8;

/** The imports under way, by their caller's id. */
const importsOf = perWork(() => new Map<string, { done: Promise<ImportSummary>; stop: AbortController }>());

export const countSessions: Operation<'history.count'> = async (work, { project: id }) => {
  const project = await work.projects.open(id);
  const fresh = (await scanTranscripts(work, project)).filter(({ verdict }) => verdict === 'new');
  const agents = [...groupBy(fresh, ({ found }) => found.history.agent)].map(([agent, some]) => {
    return { id: agent, name: recordedAgent(project.entry(), agent).name, sessions: some.length };
  });
  return { sessions: fresh.length, agents: agents.sort((a, b) => b.sessions - a.sessions) };
};

export const importSessions: Operation<'history.import'> = (work, { id, project }, connection) => {
  const imports = importsOf(work);
  const repeated = imports.get(id);
  if (repeated) return repeated.done;
  const stop = new AbortController();
  const progress = (text: string) => void connection.send({ type: 'progress', id, text });
  const done = work.projects
    .open(project)
    .then((opened) => runImport(work, opened, { signal: stop.signal, progress }))
    .finally(() => imports.delete(id));
  imports.set(id, { done, stop });
  return done;
};

export const cancelImport: Operation<'history.cancel'> = (work, { id }) =>
  importsOf(work).get(id)?.stop.abort();

export async function cancelImports(work: Work): Promise<void> {
  const imports = [...importsOf(work).values()];
  for (const { stop } of imports) stop.abort();
  await Promise.allSettled(imports.map(({ done }) => done));
}

async function runImport(
  work: Work,
  project: OpenProject,
  { signal, progress }: { signal: AbortSignal; progress: (text: string) => void },
): Promise<ImportSummary> {
  progress('Looking for past sessions');
  const surveyed = await scanTranscripts(work, project, { signal });
  const { watching } = historySettings(work, project.id);
  const tally = new SkipCounts();
  const intake = new TranscriptImporter(
    work,
    project,
    surveyed.filter(({ verdict }) => verdict === 'new').length,
  );
  for (const each of surveyed) {
    if (each.verdict === 'skip') tally.add(each.reason, each.found.file);
    if (each.verdict === 'unchanged') intake.counts.unchanged += 1;
  }

  const toRead = surveyed.filter(({ verdict }) => verdict === 'new' || verdict === 'grown');
  const read = async ({ found, checkout }: ScannedTranscript, index: number) => {
    const past = pastSessionOf(found);
    if (!(await past.records.read(() => signal.aborted))) tally.add('unreadable', found.file);
    return { index, found, past, checkout, current: isCurrent(found, watching) };
  };
  let toldAt = -Infinity;
  for await (const reading of readAhead(toRead, filesAtOnce, read)) {
    const { index, found, past } = reading;
    if (signal.aborted) break;
    if (performance.now() - toldAt > progressMs) {
      progress(`Reading session ${index + 1} of ${toRead.length}`);
      toldAt = performance.now();
    }
    for (const [flaw, count] of Object.entries(past.records.flaws))
      tally.add(flaw as Flaw, found.file, count);
    await intake.add(reading);
  }
  await intake.finish();

  const cancelled = signal.aborted;
  return { ...intake.counts, skipped: tally.list(), cancelled, summary: summaryOf(intake.counts, cancelled) };
}

function summaryOf(
  { imported, updated, unchanged }: TranscriptImporter['counts'],
  cancelled: boolean,
): string {
  const sentences = [
    cancelled && 'Cancelled.',
    imported > 0 && `Imported ${plural(imported, 'session')}.`,
    updated > 0 && `Brought ${plural(updated, 'session')} up to date.`,
    cancelled && 'Import again for the rest.',
  ].filter(Boolean);
  return sentences.join(' ') || (unchanged > 0 ? 'Nothing new to import.' : 'No past sessions to import.');
}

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
class SkipCounts {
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

/** Each result in order, with `count` reads under way at once: a file at a time would mostly wait. */
async function* readAhead<Item, Result>(
  items: Item[],
  count: number,
  read: (item: Item, index: number) => Promise<Result>,
): AsyncGenerator<Result> {
  const underWay: Promise<Result>[] = [];
  for (const [index, item] of items.entries()) {
    const result = read(item, index);
    // A failure is thrown in its turn, and must not count as unhandled until then.
    result.catch(() => undefined);
    underWay.push(result);
    for (const due of underWay.splice(0, underWay.length - count + 1)) yield await due;
  }
  for (const due of underWay) yield await due;
}
