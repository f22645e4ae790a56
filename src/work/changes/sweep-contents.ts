import fs from 'node:fs';
import path from 'node:path';
import { removeSpentClaims } from '../../changes/claims';
import { keeperFolder, readRecord } from '../../keeper/folder';
import { hashesIn } from '../../model/records';
import { Id } from '../../model/values';
import { pacer } from '../../platform/pacer';
import { makePrivateDirectory } from '../../platform/paths';
import { sweepAttachments } from '../core/attachments';
import type { OpenProject } from '../core/projects';
import { reconcile } from '../core/reconcile';
import { perWork, type Work } from '../core/work';
import { countOldTasks } from './totals';

/** A sweep reads every file record, and what gathers in a day is a few copies of files that were edited by hand. */
const dayMs = 24 * 60 * 60 * 1000;

/** The fields that point at contents, by kind. */
const pointers = {
  file: ['before', 'after'],
  revert: ['files', 'brought', 'pending', 'conflicted'],
  finding: ['anchor'],
  message: ['attachments'],
  task: ['attachments'],
  turn: ['transcript'],
} as const;

/** Frees the file contents that nothing in the record points at. What may be about to be recorded is left to `sweeperOf`. */
export async function sweepContents(work: Work, project: OpenProject): Promise<void> {
  const { store, contents } = project;
  fs.rmSync(unfinishedMark(project), { force: true });
  const recorded = new Set<string>();
  const note = (kind: string, records: unknown[]) => {
    // A task points at its attachments as a message does.
    const list = kind === 'task' ? 'messages' : `${kind}s`;
    const lists = { files: [], reverts: [], findings: [], messages: [], [list]: records };
    for (const hash of hashesIn(lists)) recorded.add(hash);
  };
  // The record is read with pauses, so what is committed meanwhile is added as it comes.
  const stop = store.committed.add((changes) => {
    for (const change of changes) if (change.type === 'put') note(change.kind, [change.record]);
  });
  try {
    const pause = pacer();
    for (const [kind, fields] of Object.entries(pointers)) {
      for (const page of store.pages(kind as 'file', fields as typeof pointers.file)) {
        note(kind, page);
        await pause();
      }
    }
    await contents.sweep(() => {
      if (!mayBeRecording(work, project)) contents.written.clear();
      return recorded;
    });
  } finally {
    stop();
  }
  if ([...contents.written].some((hash) => !recorded.has(hash))) {
    fs.writeFileSync(unfinishedMark(project), '', { mode: 0o600 });
    sweeperOf(work).again();
  }
  sweepAttachments(project);
  removeSpentClaims(contents);
}

/** Sweeps again, once it is safe, where a sweep had to spare something. It may be a deleted task's. */
export const sweeperOf = perWork((work) =>
  reconcile(work, async (project) => {
    if (fs.existsSync(unfinishedMark(project)) && !mayBeRecording(work, project))
      await sweepContents(work, project);
  }),
);

const unfinishedMark = ({ contents }: OpenProject) =>
  path.join(path.dirname(contents.directory), 'sweep-again');

/** Any slow change to a task may have saved files that it has yet to record, as a revert does. */
function mayBeRecording(work: Work, { store, contents }: OpenProject): boolean {
  return (
    contents.isRecording || store.pick('task', ['number']).some(({ number }) => work.locks.isBusy(number))
  );
}

/**
 * Checkpoints copy what the person edits between turns, and no diff keeps those copies. The time of the next sweep is
 * kept on the disk, since many an owner does not live for a day.
 */
export async function sweepIfDue(work: Work, project: OpenProject): Promise<void> {
  const now = work.options.now();
  const file = path.join(makePrivateDirectory(path.dirname(project.contents.directory)), 'next-sweep');
  const due = fs.existsSync(file) ? Number(fs.readFileSync(file, 'utf8')) : undefined;
  if (due !== undefined && now < due && due <= now + dayMs) return;
  fs.writeFileSync(file, String(now + dayMs), { mode: 0o600 });
  if (due === undefined) return;
  await sweepContents(work, project);
  await sweepSpools(work);
  // In case the owner that upgraded the store was killed before it had counted them.
  countOldTasks(work, project);
}

/** Removes what is left of keepers that died before they wrote their record, and that no run refers to. */
export async function sweepSpools(work: Work): Promise<void> {
  const { home } = work.options;
  const projects = await work.projects.all();
  if (projects.length < work.projects.catalog.projects().length || !fs.existsSync(home.keepers)) return;
  for (const id of fs.readdirSync(home.keepers).filter((name) => Id.safeParse(name).success)) {
    const folder = keeperFolder(home, id);
    const changedAt = fs.statSync(folder.root, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - changedAt < dayMs || readRecord(folder)) continue;
    if (!projects.some(({ store }) => store.get('launch', id)))
      await fs.promises.rm(folder.root, { recursive: true, force: true });
  }
}
