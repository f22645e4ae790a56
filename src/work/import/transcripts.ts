import fs from 'node:fs/promises';
import type { History, Transcript } from '../../agents/history/history';
import { PastSession } from '../../agents/history/past-session';
import { builtInAgents } from '../../agents/registry';
import type { Session } from '../../model/session';
import type { Store } from '../../store/store';

/** The agents whose past conversations can be read. */
export const histories = builtInAgents.flatMap(({ history }) => history ?? []);

/** A transcript on the disk. */
export interface TranscriptFile extends Transcript {
  history: History;
  configDirectory: string;
  size: number;
  createdAt: number;
  modifiedAt: number;
  /** A process has its conversation open. */
  running: boolean;
  /** A title that the agent keeps apart from it. */
  title?: string;
}

/** Enough to keep the disk busy, and few enough to leave the owner's other file work its turn. */
const filesAtOnce = 64;

/** Those of an agent's transcripts that are `wanted`, one for each conversation. */
export async function findTranscripts(
  history: History,
  configDirectory: string,
  wanted: (transcript: Transcript) => boolean,
): Promise<TranscriptFile[]> {
  const transcripts = (await history.transcripts(configDirectory)).filter(wanted);
  const running = await history.running(configDirectory, transcripts);
  const titles = await history.titles(configDirectory);
  const found = new Map<string, TranscriptFile>();

  async function add({ providerId, file }: Transcript): Promise<void> {
    // The agent deletes old transcripts whenever it starts.
    const stats = await fs.stat(file).catch(() => undefined);
    if (!stats?.isFile()) return;
    const modifiedAt = Math.floor(stats.mtimeMs);
    // Moving a project can leave a stale copy under its old name.
    if ((found.get(providerId)?.modifiedAt ?? -1) > modifiedAt) return;
    const facts = { size: stats.size, createdAt: stats.birthtimeMs || modifiedAt, modifiedAt };
    const state = { running: running.has(providerId), title: titles.get(providerId) };
    found.set(providerId, { history, configDirectory, providerId, file, ...facts, ...state });
  }

  for (let start = 0; start < transcripts.length; start += filesAtOnce)
    await Promise.all(transcripts.slice(start, start + filesAtOnce).map(add));
  return [...found.values()];
}

/** A reader for the transcript's conversation. Nothing is read yet. */
export function pastSessionOf(found: TranscriptFile): PastSession {
  return new PastSession(found.history, found, found.modifiedAt);
}

/** Whether the session has been active since the person asked for watching. */
export function isCurrent(
  { running, modifiedAt }: TranscriptFile,
  watching: number | 'off' | undefined,
): boolean {
  return typeof watching === 'number' && (running || modifiedAt >= watching);
}

/** What the record has of one conversation. Tidying and the agent's own resume can spread it over several runs. */
export interface RecordedConversation {
  /** The one that new turns are added to. */
  session: Session;
  imported: Session['imported'];
  /** A keeper has recorded, or is recording, whatever began up to this time. */
  recordedUntil: number;
}

export function recordedConversation(store: Store, providerId: string): RecordedConversation | undefined {
  const sessions = store.find('session', { providerId }).sort((a, b) => a.openedAt - b.openedAt);
  const session = sessions.at(-1);
  if (!session) return undefined;
  const ends = sessions.map(({ state, ending, endedAt = 0 }) =>
    state === 'starting' || state === 'live' ? Infinity : ending ? endedAt : -Infinity,
  );
  const imported = sessions.findLast((each) => each.imported)?.imported;
  return { session, imported, recordedUntil: Math.max(...ends) };
}
