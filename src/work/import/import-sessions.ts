import type { Flaw } from '../../agents/history/json-lines-file';
import type { ImportSummary, SkipReason } from '../../contract/operations/history';
import { counted, joined, msg, type Phrase, type Text, type WithPhrases } from '../../i18n/phrase';
import { groupBy } from '../../model/group-by';
import { recordedAgent } from '../core/agents';
import { progressTo } from '../core/connections';
import type { OpenProject } from '../core/projects';
import { perWork, type Operation, type Work } from '../core/work';
import { historySettings } from './history-settings';
import { TranscriptImporter } from './importer';
import { scanTranscripts, type ScannedTranscript } from './scan';
import { isCurrent, pastSessionOf } from './transcripts';

type Summary = WithPhrases<ImportSummary>;

/** A terminal prints each progress event on a line of its own, so they are spaced out. */
const progressMs = 1000;
/** More would block the owner, since their chunks can arrive together and are then parsed in one go. */
const filesAtOnce = 6;

/** The imports under way, by their caller's id. */
const importsOf = perWork(() => new Map<string, { done: Promise<Summary>; stop: AbortController }>());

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
  const progress = progressTo(connection, id);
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
  { signal, progress }: { signal: AbortSignal; progress: (text: Text) => void },
): Promise<Summary> {
  progress(msg`Looking for past sessions`);
  const scanned = await scanTranscripts(work, project, { signal });
  const { watching } = historySettings(work, project.id);
  const skipped = new SkipCounts();
  const importer = new TranscriptImporter(
    work,
    project,
    scanned.filter(({ verdict }) => verdict === 'new').length,
  );
  for (const each of scanned) {
    if (each.verdict === 'skip') skipped.add(each.reason, each.found.file);
    if (each.verdict === 'unchanged') importer.counts.unchanged += 1;
  }

  const toRead = scanned.filter(({ verdict }) => verdict === 'new' || verdict === 'grown');
  const read = async ({ found, checkout }: ScannedTranscript, index: number) => {
    const past = pastSessionOf(found);
    if (!(await past.records.read(() => signal.aborted))) skipped.add('unreadable', found.file);
    return { index, found, past, checkout, current: isCurrent(found, watching) };
  };
  let toldAt = -Infinity;
  for await (const transcript of readAhead(toRead, filesAtOnce, read)) {
    const { index, found, past } = transcript;
    if (signal.aborted) break;
    if (performance.now() - toldAt > progressMs) {
      progress(msg`Reading session ${index + 1} of ${toRead.length}`);
      toldAt = performance.now();
    }
    for (const [flaw, count] of Object.entries(past.records.flaws))
      skipped.add(flaw as Flaw, found.file, count);
    await importer.add(transcript);
  }
  await importer.finish();

  const cancelled = signal.aborted;
  return {
    ...importer.counts,
    skipped: skipped.list(),
    cancelled,
    summary: summaryOf(importer.counts, cancelled),
  };
}

function summaryOf(
  { imported, updated, unchanged }: TranscriptImporter['counts'],
  cancelled: boolean,
): Phrase {
  if (imported + updated === 0 && !cancelled)
    return unchanged > 0 ? msg`Nothing new to import.` : msg`No past sessions to import.`;
  return joined([
    cancelled && msg`Cancelled.`,
    imported > 0 && msg`Imported ${sessions(imported)}.`,
    updated > 0 && msg`Brought ${sessions(updated)} up to date.`,
    cancelled && msg`Import again for the rest.`,
  ]);
}

const sessions = (count: number) => counted(count, 'session');

const sentences: Record<SkipReason, (count: number) => Phrase> = {
  empty: (count) => msg`${sessions(count)} with no prompt`,
  'title-writing': (count) => msg`${sessions(count)} that only wrote a title`,
  'sub-agent': (count) => msg`${sessions(count)} of sub-agents`,
  own: (count) => msg`${sessions(count)} that Devam already recorded itself`,
  deleted: (count) => msg`${sessions(count)} whose task you deleted`,
  unreadable: (count) => msg`${counted(count, 'transcript')} that could not be read`,
  'damaged-line': (count) => msg`${counted(count, 'damaged line')}, not valid JSON`,
  'unfinished-line': (count) => msg`${counted(count, 'half-written last line')}, to be read once finished`,
  'long-line': (count) => msg`parts of ${counted(count, 'line')} longer than 2 MB`,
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

  list(): Summary['skipped'] {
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
