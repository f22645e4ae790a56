import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Origin } from '../../agents/history/history';
import type { SkipReason } from '../../contract/operations/history';
import { withTimeout } from '../../platform/clock';
import { realPath } from '../../platform/paths';
import type { OpenProject } from '../core/projects';
import { perWork, type Work } from '../core/work';
import { Checkouts } from './checkouts';
import { historySettings } from './history-settings';
import {
  findTranscripts,
  histories,
  pastSessionOf,
  recordedConversation,
  type RecordedConversation,
  type TranscriptFile,
} from './transcripts';

/** One of the project's transcripts, and what is to be done with it. */
export type ScannedTranscript = { found: TranscriptFile; checkout?: string } & (
  | { verdict: 'new'; startedAt: number }
  | { verdict: 'grown' | 'unchanged' }
  | { verdict: 'skip'; reason: SkipReason }
);

/** What a transcript's beginning says. `startedAt` is its first prompt's. */
interface Head {
  directory?: string;
  origin: Origin | 'unreadable';
  startedAt?: number;
}

/** Cached by file. A transcript's beginning never changes, so other projects' transcripts are opened once. */
const headsOf = perWork(() => new Map<string, Head>());

/** A keeper answers at once, unless it is frozen. */
const keeperMs = 2000;
/** Transcripts classified before the event loop gets a turn. */
const batchSize = 32;

/** The project's transcripts, the oldest new one first. Only their beginnings are read. */
export async function scanTranscripts(
  work: Work,
  project: OpenProject,
  { signal, wanted = () => true }: { signal?: AbortSignal; wanted?: (found: TranscriptFile) => boolean } = {},
): Promise<ScannedTranscript[]> {
  const start = { environment: await project.environment(), directory: project.entry().root };
  const checkouts = await Checkouts.of(work, project.entry());
  const heads = headsOf(work);
  const deleted = new Set(historySettings(work, project.id).deleted);
  const others = (await work.projects.all()).filter((other) => other !== project);
  const isForeign = ({ directory }: Head) => directory !== undefined && !checkouts.around(directory);
  await waitForKeepers(work, project);

  async function classify(found: TranscriptFile): Promise<ScannedTranscript | undefined> {
    const { providerId, history, file } = found;
    const known = recordedConversation(project.store, providerId);
    if (known) return classifyKnown(project, found, known);

    const cached = heads.get(file);
    const head = cached?.startedAt === undefined ? await readHead(found, isForeign) : cached;
    heads.set(file, head);
    const { directory, origin, startedAt } = head;
    const checkout = directory
      ? checkouts.around(directory)
      : checkouts.all.find((each) => history.isFiledUnder(found, each));
    if (checkout === undefined) return undefined;

    const skip = (reason: SkipReason) => ({ found, verdict: 'skip' as const, reason });
    if (origin !== 'person') return skip(origin);
    if (startedAt === undefined) return skip('empty');
    if (deleted.has(providerId)) return skip('deleted');
    const elsewhere = others.some(({ store }) => store.count('session', { providerId }) > 0);
    if (elsewhere || mayBeOwn(project, found, directory ?? checkout, startedAt)) return skip('own');
    return { found, verdict: 'new', startedAt, checkout };
  }

  const scanned: ScannedTranscript[] = [];
  for (const history of histories) {
    const all = await findTranscripts(history, history.configDirectory(start), ({ file }) => {
      const head = heads.get(file);
      return !head || !isForeign(head);
    });
    const chosen = all.filter(wanted);
    for (let first = 0; first < chosen.length && !signal?.aborted; first += batchSize) {
      const classified = await Promise.all(chosen.slice(first, first + batchSize).map(classify));
      scanned.push(...classified.filter((each) => each !== undefined));
      await yieldToEventLoop();
    }
  }
  // A fork begins when its parent does, and must come after it.
  const began = (each: ScannedTranscript) => (each.verdict === 'new' ? each.startedAt : 0);
  return scanned.sort((a, b) => began(a) - began(b) || a.found.createdAt - b.found.createdAt);
}

function classifyKnown(
  { store }: OpenProject,
  found: TranscriptFile,
  { session, imported, recordedUntil }: RecordedConversation,
): ScannedTranscript {
  if (found.modifiedAt > recordedUntil && found.size !== imported?.size) return { found, verdict: 'grown' };
  const outside = store.get('run', session.runId)?.origin ?? (found.running && recordedUntil < Infinity);
  return outside ? { found, verdict: 'unchanged' } : { found, verdict: 'skip', reason: 'own' };
}

async function readHead(found: TranscriptFile, isForeign: (head: Head) => boolean): Promise<Head> {
  const past = pastSessionOf(found);
  const enough = () =>
    past.directory !== undefined && (past.turns.length > 0 || past.origin !== 'person' || isForeign(past));
  const failed = !(await past.records.read(enough, 'beginning'));
  const { directory, turns, hasTitles, records } = past;
  if (turns[0]) return { directory, origin: past.origin, startedAt: turns[0].startedAt };
  if (failed || records.flaws['damaged-line'] > 0) return { directory, origin: 'unreadable' };
  return { directory, origin: hasTitles && directory === undefined ? 'title-writing' : past.origin };
}

/** Whether a live run of the same agent in that directory has yet to report its conversation's id, which may be this one. */
function mayBeOwn(
  { store }: OpenProject,
  { history }: TranscriptFile,
  directory: string,
  startedAt: number,
): boolean {
  return store.find('launch').some(({ runId, sessionId }) => {
    const [run, session] = [store.get('run', runId), store.get('session', sessionId)];
    const unnamed = session && session.providerId === undefined && session.openedAt <= startedAt;
    return unnamed && run?.agent === history.agent && realPath(run.directory) === realPath(directory);
  });
}

/** Waits for events that keepers spooled while no owner ran, such as a `/clear` that began a new conversation. */
async function waitForKeepers(work: Work, { store }: OpenProject): Promise<void> {
  const answers = store.pick('launch', ['id']).map(async ({ id }) => (await work.keepers.of(id)).terminal());
  await withTimeout(keeperMs, Promise.allSettled(answers));
}
