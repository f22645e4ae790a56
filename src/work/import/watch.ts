import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf } from '../../model/errors';
import type { OpenProject } from '../core/projects';
import { perWork, type Operation, type Work } from '../core/work';
import { historySettings, saveHistorySettings } from './history-settings';
import type { ParsedTranscript } from './import-batch';
import { TranscriptImporter } from './importer';
import { scanTranscripts } from './scan';
import { stopWatching, watchedSessions } from './take-over';
import { histories, isCurrent, pastSessionOf, type TranscriptFile } from './transcripts';

/** Polling works on every file system, and needs no handle for each folder. */
const pollMs = 2000;

/** How to end the watch of each project that has one. */
const watchesOf = perWork(() => new Map<string, () => Promise<void>>());

export const readWatching: Operation<'history.watching'> = (work, { project }) => {
  const { watching } = historySettings(work, work.projects.entry(project).id);
  return typeof watching === 'number' ? 'on' : (watching ?? 'unasked');
};

export const setWatching: Operation<'history.watch'> = (work, { project: id, on }) =>
  work.locks.run('catalog', async () => {
    const project = await work.projects.open(id);
    if (on && watchesOf(work).has(id)) return;
    const since = work.options.now();
    saveHistorySettings(work, id, { watching: on ? since : 'off' });
    if (on) {
      startWatcher(work, id, since);
    } else {
      await watchesOf(work).get(id)?.();
      for (const session of watchedSessions(project)) stopWatching(project, session);
    }
  });

/** Starts the watchers that the person has agreed to. */
export function beginWatches(work: Work): void {
  for (const { id } of work.projects.catalog.projects()) {
    const { watching } = historySettings(work, id);
    if (typeof watching === 'number') startWatcher(work, id, watching);
  }
}

export async function endWatches(work: Work): Promise<void> {
  await Promise.all([...watchesOf(work).values()].map((end) => end()));
}

function startWatcher(work: Work, projectId: string, since: number): void {
  const stop = new AbortController();
  const watching = pollUntilAborted(work, new SessionWatcher(work, projectId, since), stop.signal);
  watchesOf(work).set(projectId, () => {
    watchesOf(work).delete(projectId);
    stop.abort();
    return watching;
  });
}

async function pollUntilAborted(work: Work, watch: SessionWatcher, signal: AbortSignal): Promise<void> {
  let lastWarning: string | undefined;
  while (!signal.aborted) {
    try {
      await watch.poll(signal);
    } catch (error) {
      // The project has been taken off the list.
      if (hasCode(error, 'not-found')) return;
      // Until the project is trusted, nothing says where its agents keep their sessions.
      const isNew = !hasCode(error, 'untrusted') && messageOf(error) !== lastWarning;
      if (isNew) work.options.log.warn(`Watching outside sessions: ${(lastWarning = messageOf(error))}`);
    }
    await sleep(pollMs, undefined, { signal, ref: false }).catch(() => undefined);
  }
}

/** An agent that is killed changes no file, so a scan is made this often even if no folder changed. */
const scanMs = { whileWatching: 20_000, idle: 5 * 60_000 };
/** A transcript modified within this time is still polled, even if no process is known to have it open. */
const recentMs = 10 * 60_000;

/** Follows one project's outside sessions. While nothing happens, a poll is one `stat` of each watched folder. */
class SessionWatcher {
  /** The running sessions, by file. Each poll reads only what was appended. */
  private running = new Map<string, ParsedTranscript>();
  private recent: string[] = [];
  private watchedFolders: () => string[] = () => [];
  private last: { stamps: string; at: number } | undefined;

  constructor(
    private readonly work: Work,
    private readonly projectId: string,
    private readonly since: number,
  ) {}

  async poll(signal: AbortSignal): Promise<void> {
    const at = this.work.options.now();
    const stamps = [...this.watchedFolders(), ...this.recent]
      .map((file) => `${file} ${stampOf(file)}`)
      .join('\n');
    const due = (this.last?.at ?? 0) + (this.running.size > 0 ? scanMs.whileWatching : scanMs.idle);
    if (stamps !== this.last?.stamps || at > due) {
      await this.scanAll(await this.work.projects.open(this.projectId), signal);
      this.last = { stamps, at };
    } else {
      const grown = [...this.running.values()].filter(
        ({ found, past }) => fs.statSync(found.file, { throwIfNoEntry: false })?.size !== past.records.size,
      );
      // Without a checkout, a task that has been deleted is not made again.
      const known = grown.map((transcript) => ({ ...transcript, checkout: undefined }));
      if (known.length > 0) await this.take(await this.work.projects.open(this.projectId), known, signal);
    }
  }

  private async scanAll(project: OpenProject, signal: AbortSignal): Promise<void> {
    const start = { environment: await project.environment(), directory: project.entry().root };
    this.watchedFolders = () =>
      histories.flatMap((history) => history.watchedFolders(history.configDirectory(start)));
    const scanned = await scanTranscripts(this.work, project, {
      signal,
      wanted: (found) => isCurrent(found, this.since),
    });
    const watched = new Set(watchedSessions(project).map(({ providerId }) => providerId));

    const transcripts = scanned.flatMap(({ found, verdict, checkout }) => {
      const atRest = verdict === 'unchanged' && !found.running && !watched.has(found.providerId);
      if (verdict === 'skip' || atRest) return [];
      const earlier = this.running.get(found.file)?.past;
      const past = earlier && earlier.records.size <= found.size ? earlier : pastSessionOf(found);
      return [{ found, past, checkout, current: true }];
    });
    this.running = new Map(
      transcripts.filter(({ found }) => found.running).map((each) => [each.found.file, each]),
    );
    this.recent = scanned
      .filter((each) => (each.verdict === 'skip' ? each.reason === 'empty' : !each.found.running))
      .filter(({ found }) => this.mayGoOn(found))
      .map(({ found }) => found.file);
    await this.take(project, transcripts, signal);

    const alive = new Set([...this.running.values()].map(({ found }) => found.providerId));
    const gone = watchedSessions(project).filter(({ providerId = '' }) => !alive.has(providerId));
    if (!signal.aborted) for (const session of gone) stopWatching(project, session);
  }

  private async take(
    project: OpenProject,
    transcripts: ParsedTranscript[],
    signal: AbortSignal,
  ): Promise<void> {
    const importer = new TranscriptImporter(this.work, project);
    for (const transcript of transcripts) {
      await transcript.past.records.read(() => signal.aborted);
      if (signal.aborted) return;
      await importer.add(transcript);
    }
    await importer.finish();
  }

  private mayGoOn({ running, modifiedAt }: TranscriptFile): boolean {
    return running || modifiedAt > this.work.options.now() - recentMs;
  }
}

function stampOf(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.mtimeMs} ${stats.size}` : '';
}
