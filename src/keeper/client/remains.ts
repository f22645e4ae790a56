import fs from 'node:fs';
import { Checkpoints } from '../../changes/checkpoints';
import { removeSpentClaims } from '../../changes/claims';
import { Contents } from '../../changes/contents';
import { removeAbandonedCopies } from '../../changes/lease';
import { Environment } from '../../model/agent';
import { messageOf } from '../../model/errors';
import type { KeeperEvent } from '../../model/keeper-event';
import type { Ending } from '../../model/session';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';
import { endProcessTree } from '../../platform/processes';
import { removeSocket } from '../../platform/sockets';
import type { KeeperFolder, KeeperRecord } from '../folder';
import type { SpoolEntry } from '../operations';
import { appendToSpool, closingEventsFor, knownEvents, readSpool, unfinishedEvents } from '../spool';
import { TurnTracker } from '../turn-tracker';

/** The files that a keeper leaves behind when it exits or dies. */
interface Remains {
  home: Home;
  folder: KeeperFolder;
  record: KeeperRecord | undefined;
  log: Log;
}

/** Its remaining events, through to `ended`. If it died first, its processes are ended and the missing events are added. */
export async function lastEvents(remains: Remains, after: number, ending: Ending): Promise<SpoolEntry[]> {
  const { folder, record, log } = remains;
  const spooled = readSpool(folder.spool);
  const known = knownEvents(spooled);
  if (known.at(-1)?.event.type === 'ended') return spooled;

  if (record?.tree) await endProcessTree(record.tree);
  const loose = unfinishedEvents(known);
  const events = closingEventsFor(loose);
  for (const { event } of loose) {
    if (event.type === 'turn-started') events.push(await interruptedTurn(remains, event.turnId));
  }
  events.push({ type: 'ended', ending });

  const last = Math.max(after, spooled.at(-1)?.number ?? 0);
  const added = events.map((event, index) => ({ number: last + 1 + index, at: Date.now(), event }));
  try {
    // Spooled, so that an owner that dies half-way through them leaves the next one the same events.
    if (record) appendToSpool(folder.spool, added);
  } catch (error) {
    log.warn(`A lost keeper's spool could not be completed: ${messageOf(error)}`);
  }
  return [...spooled, ...added];
}

/** Removes the folder, the socket, and what only its turns needed. The keeper's log goes to the owner's first. */
export function removeRemains({ home, folder, record, log }: Remains): void {
  const lines = fs.existsSync(folder.log) ? fs.readFileSync(folder.log, 'utf8').split('\n') : [];
  for (const line of lines.filter(Boolean).slice(-50)) log.info(`Keeper: ${line}`);
  if (record?.address) removeSocket(record.address.socket);
  fs.rmSync(folder.root, { recursive: true, force: true, maxRetries: 5 });
  if (!record) return;
  const contents = new Contents(home.contents(record.projectId));
  removeAbandonedCopies(contents.directory);
  removeSpentClaims(contents);
}

async function interruptedTurn({ home, folder, record, log }: Remains, turnId: string): Promise<KeeperEvent> {
  const ended = { type: 'turn-ended', turnId, outcome: { state: 'interrupted' } } as const;
  if (!record)
    return { ...ended, changes: { missing: 'The session was lost during the turn, with its record.' } };
  const checkpoints = new Checkpoints({
    directory: record.directory,
    contents: new Contents(home.contents(record.projectId)),
    environment: Environment.parse({ ...process.env }),
  });
  try {
    const tracker = new TurnTracker({ id: turnId, home: checkpoints, file: folder.opening(turnId), log });
    return { ...ended, ...(await tracker.recover()) };
  } finally {
    checkpoints.close();
  }
}
