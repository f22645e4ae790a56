import type { Flaw } from '../../agents/history/record-file';
import type { ImportSummary } from '../../contract/operations/history';
import { groupBy } from '../../model/group-by';
import { plural } from '../../model/text';
import { perWork } from '../per-work';
import { recordedAgent } from '../projects/agents';
import type { OpenProject } from '../projects/open-project';
import type { Operation, Work } from '../work';
import { choicesOf } from './choices';
import { isCurrent, pastOf } from './found';
import { Intake } from './intake';
import { readAhead } from './read-ahead';
import { survey, type Surveyed } from './survey';
import { Tally } from './tally';

/** Often enough to look alive, and seldom enough for a terminal that prints each on a line. */
const progressMs = 1000;
/** Their pieces can all arrive together, and are then parsed in one stall. */
const filesAtOnce = 8;

/** The imports under way, by their caller's id. */
const importsOf = perWork(() => new Map<string, { done: Promise<ImportSummary>; stop: AbortController }>());

export const countSessions: Operation<'history.count'> = async (work, { project: id }) => {
  const project = await work.projects.open(id);
  const fresh = (await survey(work, project)).filter(({ verdict }) => verdict === 'new');
  const agents = [...groupBy(fresh, ({ found }) => found.history.agent)].map(([agent, some]) => {
    return { id: agent, name: recordedAgent(project.entry(), agent).name, sessions: some.length };
  });
  return { sessions: fresh.length, agents: agents.sort((a, b) => b.sessions - a.sessions) };
};

export const importSessions: Operation<'history.import'> = (work, { id, project }, visitor) => {
  const imports = importsOf(work);
  const repeated = imports.get(id);
  if (repeated) return repeated.done;
  const stop = new AbortController();
  const progress = (text: string) => void visitor.send({ type: 'progress', id, text });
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
  const surveyed = await survey(work, project, { signal });
  const { watching } = choicesOf(work, project.id);
  const tally = new Tally();
  const intake = new Intake(work, project, surveyed.filter(({ verdict }) => verdict === 'new').length);
  for (const each of surveyed) {
    if (each.verdict === 'skip') tally.add(each.reason, each.found.file);
    if (each.verdict === 'unchanged') intake.counts.unchanged += 1;
  }

  const toRead = surveyed.filter(({ verdict }) => verdict === 'new' || verdict === 'grown');
  const read = async ({ found, checkout }: Surveyed, index: number) => {
    const past = pastOf(found);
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

function summaryOf({ imported, updated, unchanged }: Intake['counts'], cancelled: boolean): string {
  const sentences = [
    cancelled && 'Cancelled.',
    imported > 0 && `Imported ${plural(imported, 'session')}.`,
    updated > 0 && `Brought ${plural(updated, 'session')} up to date.`,
    cancelled && 'Import again for the rest.',
  ].filter(Boolean);
  return sentences.join(' ') || (unchanged > 0 ? 'Nothing new to import.' : 'No past sessions to import.');
}
