import type { PastSession, PastTurn } from '../../agents/history/past-session';
import type { Run } from '../../model/run';
import type { Session } from '../../model/session';
import { retitled, titleFrom, type Task } from '../../model/task';
import { oneLine } from '../../model/text';
import { newId } from '../../platform/ids';
import { isInside, realPath } from '../../platform/paths';
import { put, type Change } from '../../store/change';
import type { Store } from '../../store/store';
import type { OpenProject } from '../core/projects';
import { recordReport } from '../memory/reports';
import { recordedConversation, type RecordedConversation, type TranscriptFile } from './transcripts';
import { differsFromStore, turnId, turnRecords, type TurnLocation } from './turn-records';

/** A transcript that has been read. */
export interface ParsedTranscript {
  found: TranscriptFile;
  past: PastSession;
  /** Given for a conversation that is to become a task. */
  checkout?: string;
  /** It was active while the project was watched, so its task is open, not archived. */
  current: boolean;
}

/** As much of a transcript as fits one commit. */
export interface ImportBatch {
  task: number;
  changes: Change[];
  added: PastTurn[];
  outcome: 'imported' | 'updated' | 'unchanged';
  more: boolean;
}

interface Records {
  task: Task;
  run: Run;
  session: Session;
}

export interface ImportContext {
  project: OpenProject;
  nextNumber(): number;
  /** Whether the turn was copied from the conversation that this one was forked from. */
  isInherited(turn: PastTurn): boolean;
}

/** Keeps the commits of a very long conversation short. */
const turnsAtOnce = 30;

/** The next changes that a transcript adds to the record. They are based on the store as it is now, so commit it before any `await`. */
export function nextBatch(transcript: ParsedTranscript, context: ImportContext): ImportBatch | undefined {
  const { found, past, current } = transcript;
  const { store } = context.project;
  const known = recordedConversation(store, found.providerId);
  if (known?.recordedUntil === Infinity) return undefined;
  const ahead = known ? turnsAfter(store, transcript, known) : ownTurns(past.turns, context);
  const before = known ? recordsOf(store, known) : newRecords(transcript, ahead, context);
  if (!before) return undefined;

  const { run, session } = before;
  const added = ahead.slice(0, turnsAtOnce);
  const more = ahead.length > added.length;
  const watched = current && found.running;
  const revised = known ? revisions(store, transcript, before, known) : [];
  const [last] = known
    ? store.pick('turn', ['number'], { runId: run.id }, { order: '-number', limit: 1 })
    : [];
  const owner = { taskId: run.taskId, runId: run.id, sessionId: session.id };
  const turns = added.flatMap((turn, index) =>
    turnRecords(
      turn,
      { ...owner, number: (last?.number ?? 0) + index + 1 },
      locationOf(turn, transcript, before),
    ),
  );

  const work = [...revised, ...turns];
  const reached = (more ? added : past.turns).at(-1);
  const endedAt = reached?.endedAt ?? session.endedAt;
  const task = taskAfter(before.task, transcript, work.length > 0 ? endedAt : undefined, run);
  const own = [
    put('task', task),
    put('run', run),
    put('session', {
      ...session,
      // A keeper's own ending marks how far it recorded, and stays.
      endedAt: session.ending ? session.endedAt : endedAt,
      imported: reached && { lastTurn: reached.key, size: more ? undefined : past.records.size },
      watchedSince: watched ? (session.watchedSince ?? found.modifiedAt) : undefined,
    }),
  ];
  const reports = [...past.reports.values()]
    .filter(({ at }) => !more && at > (known?.recordedUntil ?? -Infinity))
    .flatMap(({ report, at, turn }) =>
      recordReport(context.project, run, report, { at, turnId: turn && turnId(found.providerId, turn) }),
    );
  const changes = [
    ...[...own, ...reports].filter((change) => !known || differsFromStore(store, change)),
    ...work,
  ];
  const outcome = !known ? 'imported' : work.length > 0 ? 'updated' : 'unchanged';
  return { task: task.number, changes, added, outcome, more };
}

/** Updates the last imported turn, which may have continued since, or been moved to another run. */
function revisions(
  store: Store,
  transcript: ParsedTranscript,
  records: Records,
  { imported, recordedUntil }: RecordedConversation,
): Change[] {
  const turn = transcript.past.turns.find(({ key }) => key === imported?.lastTurn);
  const stored =
    turn && turn.startedAt > recordedUntil && store.get('turn', turnId(transcript.found.providerId, turn));
  if (!stored) return [];
  return turnRecords(turn, stored, locationOf(turn, transcript, records)).filter((change) =>
    differsFromStore(store, change),
  );
}

function locationOf(
  turn: PastTurn,
  { found, past, current }: ParsedTranscript,
  { task, run }: Records,
): TurnLocation {
  const { directory } = run;
  // A run that was moved may be under a task of another checkout.
  const checkout = isInside(task.directory, directory) ? task.directory : directory;
  const open = current && found.running && turn === past.turns.at(-1);
  return { providerId: found.providerId, directory, checkout, open };
}

/** The turns that neither an earlier import nor a keeper has recorded. */
function turnsAfter(
  store: Store,
  { found, past }: ParsedTranscript,
  { imported, recordedUntil }: RecordedConversation,
): PastTurn[] {
  const from = past.turns.findIndex(({ key }) => key === imported?.lastTurn) + 1;
  const later = past.turns.slice(from).filter(({ startedAt }) => startedAt > recordedUntil);
  const id = later.map((turn) => turnId(found.providerId, turn));
  const stored = new Set(store.pick('turn', ['id'], { id }).map((turn) => turn.id));
  return later.filter((_turn, index) => !stored.has(id[index] ?? ''));
}

/** A fork's turns without those copied from its parent, or all of them if it has none of its own. */
function ownTurns(turns: PastTurn[], context: ImportContext): PastTurn[] {
  return turns.slice(
    Math.max(
      0,
      turns.findIndex((turn) => !context.isInherited(turn)),
    ),
  );
}

function recordsOf(store: Store, { session }: RecordedConversation): Records | undefined {
  const run = store.get('run', session.runId);
  const task = run && store.get('task', run.taskId);
  return task && { task, run, session };
}

function newRecords(
  { found, past, checkout, current }: ParsedTranscript,
  [first]: PastTurn[],
  context: ImportContext,
) {
  if (!first || checkout === undefined) return undefined;
  const { providerId, configDirectory, history } = found;
  const createdAt = first.startedAt;
  const goal = first.prompts[0]?.text ?? '';
  const task: Task = {
    id: newId(),
    number: context.nextNumber(),
    title: titleFrom(goal),
    titledBy: 'prompt',
    formerTitles: [],
    goal,
    notes: '',
    status: current ? 'open' : 'archived',
    directory: checkout,
    createdAt,
    touchedAt: createdAt,
    closedAt: current ? undefined : past.turns.at(-1)?.endedAt,
  };
  const run: Run = {
    id: newId(),
    taskId: task.id,
    number: 1,
    agent: history.agent,
    role: 'work',
    directory: realPath(past.directory ?? checkout),
    origin: 'outside',
    createdAt,
    toldUntil: createdAt,
  };
  const times = { createdAt, openedAt: createdAt };
  const session: Session = {
    id: newId(),
    runId: run.id,
    providerId,
    configDirectory,
    state: 'stopped',
    ...times,
  };
  return { task, run, session };
}

/** The task with its new title and times. Only its first run can retitle it, and never once the person has. */
function taskAfter(
  task: Task,
  { found, past, current }: ParsedTranscript,
  workedAt: number | undefined,
  run: Run,
): Task {
  const { title = found.title ?? '', by = 'agent' } = past.title ?? {};
  const outranks = task.titledBy === 'prompt' || (task.titledBy === 'agent' && by === 'person');
  const named = outranks && run.number === 1 && oneLine(title) ? retitled(task, title, by) : task;
  if (workedAt === undefined) return named;
  const touched = { ...named, touchedAt: Math.max(task.touchedAt, workedAt) };
  const reopens = current && workedAt > (task.closedAt ?? 0);
  return reopens ? { ...touched, status: 'open', closedAt: undefined } : touched;
}
