import fs from 'node:fs';
import path from 'node:path';
import { removeSpentClaims } from '../../changes/claims';
import { keeperFolder, readRecord } from '../../keeper/folder';
import { hashesIn } from '../../model/records';
import { Id } from '../../model/values';
import { pacer } from '../../platform/pacer';
import { makePrivateDirectory } from '../../platform/paths';
import type { Store } from '../../store/store';
import { sweepAttachments } from '../core/attachments';
import type { OpenProject } from '../core/projects';
import type { Work } from '../core/work';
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

/** Frees the file contents that nothing in the record points at. */
export async function sweepContents(work: Work, project: OpenProject): Promise<void> {
  const { store, contents } = project;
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
      // A revert saves files before it records them, so recent writes are spared while any task is busy.
      if (!isAnyBusy(work, store)) contents.written.clear();
      for (const hash of contents.written) recorded.add(hash);
      return recorded;
    });
  } finally {
    stop();
  }
  sweepAttachments(project);
  removeSpentClaims(contents);
}

function isAnyBusy(work: Work, store: Store): boolean {
  return store.pick('task', ['number']).some(({ number }) => work.locks.isBusy(number));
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
