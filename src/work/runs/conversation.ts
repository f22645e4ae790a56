import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { logInCommand } from '../../agents/registry';
import { hashOf } from '../../changes/contents';
import {
  inOrder,
  type conversationOperations,
  type ConversationItem,
  type Cursor,
} from '../../contract/operations/conversation';
import { recorded, type WithPhrases } from '../../i18n/phrase';
import { keeperFolder } from '../../keeper/folder';
import { transcriptIn } from '../../keeper/transcript';
import { hasCode } from '../../model/errors';
import type { Run } from '../../model/run';
import { decodeLines, encodeLines, joinLines, type TranscriptLine } from '../../model/transcript';
import type { Turn } from '../../model/turn';
import { put } from '../../store/change';
import type { OpenProject } from '../core/projects';
import { agentNameOf, runNamed } from '../core/run-state';
import { perWork, type HandlerTable, type Operation, type Work } from '../core/work';
import type { Recorder } from './record-session';
import { recordTurnEnded } from './record-turns';

/** One page, in items and in characters of JSON. It has one item at least. */
const pageSize = { items: 200, length: 400_000 };
/** Short enough for a tunnel to keep the request open. */
const waitMs = 20_000;
/** How often a running turn's file is looked at, while somebody waits for it. */
const lookMs = 50;
/** A turn's messages come before all that the agent did, and its end after it. */
const positions = { firstMessage: -1_000_000, end: Number.MAX_SAFE_INTEGER };

type Item = WithPhrases<ConversationItem>;

interface Source {
  work: Work;
  project: OpenProject;
  run: Run;
}

async function sourceOf(work: Work, named: { task: number; run: number }): Promise<Source> {
  const context = await work.projects.task(named.task);
  return { work, project: context.project, run: runNamed(context, named.run) };
}

const readConversation: Operation<'conversation.read'> = async (work, { before, ...named }) => {
  const source = await sourceOf(work, named);
  const { store } = source.project;
  const turns = store.pick('turn', ['id', 'number'], { runId: source.run.id }, { order: '-number' });
  const items: Item[] = [];
  let cursor: Cursor | undefined;
  let length = 0;
  for (const { id } of turns.filter(({ number }) => !before || number <= before.turn)) {
    const turn = store.get('turn', id);
    if (!turn) continue;
    const read = await readTurn(source, turn, startOf(turn.number));
    cursor ??= read.cursor;
    for (const item of read.items.filter((item) => !before || inOrder(item, before) < 0).reverse()) {
      if (items.length >= pageSize.items || length > pageSize.length)
        return { items, hasEarlier: true, cursor };
      length += JSON.stringify(item).length;
      items.unshift(item);
    }
  }
  return { items, hasEarlier: false, cursor: cursor ?? startOf(1) };
};

const nextItems: Operation<'conversation.next'> = async (work, { cursor, ...named }) => {
  const source = await sourceOf(work, named);
  const { store } = source.project;
  const deadline = Date.now() + waitMs;
  let changed = new AbortController();
  const stopListening = work.projects.changes.add((task = named.task) => {
    if (task === named.task) changed.abort();
  });
  try {
    for (;;) {
      changed = new AbortController();
      const later = { runId: source.run.id, number: { from: cursor.turn } };
      const turn = store.first('turn', later, { order: 'number' });
      const since = !turn || turn.number === cursor.turn ? cursor : startOf(turn.number);
      const read = turn ? await readTurn(source, turn, since) : { items: [], cursor };
      if (read.items.length > 0 || Date.now() >= deadline) return read;

      // The store is read again only once the task has changed or the file has grown.
      const file = turn && liveFile(source, turn);
      const seen = file && tailsOf(work).get(file)?.size;
      const pause = { signal: changed.signal, ref: false };
      do await sleep(file ? lookMs : deadline - Date.now(), undefined, pause).catch(() => undefined);
      while (file && sizeOf(file) === seen && !changed.signal.aborted && Date.now() < deadline);
      // Fails if the task is gone by now, or this owner is handing over.
      await sourceOf(work, named);
    }
  } finally {
    stopListening();
  }
};

const startOf = (turn: number): Cursor => ({ turn, messages: 0, revision: 0 });

/** What a turn has that a reader at `since` lacks, and where that leaves the reader. */
async function readTurn(
  source: Source,
  turn: Turn,
  since: Cursor,
): Promise<{ items: Item[]; cursor: Cursor }> {
  const { store } = source.project;
  const { id: turnId, number, state, failure, usage, startedAt, endedAt } = turn;
  const item = (position: number, entry: Item['entry']): Item => ({
    id: `${turnId}:${position}`,
    turn: number,
    position,
    entry,
  });

  const sent = { runId: turn.runId, turnId, state: ['delivered' as const, 'unconfirmed' as const] };
  const messages = store.pick('message', ['id'], sent).flatMap(({ id }, at) => {
    const message = at >= since.messages && store.get('message', id);
    if (!message) return [];
    const { text, attachments, channel, sentAt, preamble } = message;
    const fields = { message: id, text, attachments, channel, sentAt, briefed: preamble !== undefined };
    return item(positions.firstMessage + at, { type: 'message', ...fields });
  });
  const fileCount = state === 'running' ? undefined : store.count('file', { turnId });

  const lines = joinLines((await linesOf(source, turn)).filter(({ revision }) => revision > since.revision));
  const entries = lines.map(({ position, entry }) =>
    item(position, entry.type === 'notice' ? { ...entry, text: recorded(entry.text) } : entry),
  );
  if (fileCount === undefined) {
    const revision = lines.reduce((last, line) => Math.max(last, line.revision), since.revision);
    const cursor = { turn: number, messages: since.messages + messages.length, revision };
    return { items: [...messages, ...entries], cursor };
  }
  const why = failure && { ...failure, message: recorded(failure.message) };
  const end = item(positions.end, { type: 'end', state, failure: why, usage, startedAt, endedAt, fileCount });
  return { items: [...messages, ...entries, end], cursor: startOf(number + 1) };
}

async function linesOf(source: Source, turn: Turn): Promise<TranscriptLine[]> {
  const file = liveFile(source, turn);
  if (file) return readTail(source.work, file);
  const kept =
    turn.transcript && (await source.project.contents.read(turn.transcript).catch(() => undefined));
  if (kept) return decodeLines(kept.toString());
  return turn.answer ? [{ position: 0, revision: 1, entry: { type: 'text', text: turn.answer } }] : [];
}

function liveFile({ work, project, run }: Source, turn: Turn): string | undefined {
  const launch = turn.state === 'running' ? project.store.first('launch', { runId: run.id }) : undefined;
  return launch && fileOf(work, launch.id, turn.id);
}

const fileOf = (work: Work, launchId: string, turnId: string) =>
  transcriptIn(keeperFolder(work.options.home, launchId).scratch, turnId);

/** The running turns' files that somebody has read, so that each byte is parsed once. */
const tailsOf = perWork(() => new Map<string, { size: number; parsed: number; lines: TranscriptLine[] }>());

const sizeOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;

function readTail(work: Work, file: string): TranscriptLine[] {
  const tail = tailsOf(work).get(file) ?? { size: 0, parsed: 0, lines: [] };
  tailsOf(work).set(file, tail);
  tail.size = sizeOf(file);
  if (tail.size <= tail.parsed) return tail.lines;
  const bytes = Buffer.alloc(tail.size - tail.parsed);
  try {
    const descriptor = fs.openSync(file, 'r');
    fs.readSync(descriptor, bytes, { position: tail.parsed });
    fs.closeSync(descriptor);
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
  }
  // The keeper may be in the middle of the last line.
  const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
  tail.parsed += whole.length;
  for (const line of decodeLines(whole.toString())) tail.lines.push(line);
  return tail.lines;
}

/** Records a turn's end, and moves its transcript from the keeper's folder to the project's contents. */
export const recordTurnWithTranscript: Recorder<'turn-ended'> = (recording, event) => {
  const { work, project, launch } = recording;
  const effect = recordTurnEnded(recording, event);
  const file = fileOf(work, launch.id, event.turnId);
  const bytes = Buffer.from(encodeLines(joinLines(readTail(work, file))));
  tailsOf(work).delete(file);
  if (bytes.length === 0) return effect;

  const transcript = hashOf(bytes);
  project.contents.put(transcript, bytes);
  return {
    changes: effect.changes?.map((change) =>
      change.type === 'put' && change.kind === 'turn' && change.record.id === event.turnId
        ? put('turn', { ...change.record, transcript })
        : change,
    ),
    afterwards() {
      fs.rmSync(file, { force: true });
      return effect.afterwards?.();
    },
  };
};

const logIn: Operation<'agent.logIn'> = async (work, { task, run: number }) => {
  const context = await work.projects.task(task);
  const run = runNamed(context, number);
  const { project } = context;
  const place = { directory: project.entry().root, environment: await project.environment() };
  const command = await logInCommand(run.agent, project.entry().settings, place);
  return { name: agentNameOf(context, run), ...command, directory: place.directory };
};

export const conversationHandlers: HandlerTable<typeof conversationOperations> = {
  'conversation.read': readConversation,
  'conversation.next': nextItems,
  'agent.logIn': logIn,
};
