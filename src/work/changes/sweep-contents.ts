import { hashesIn } from '../../model/records';
import { sweepAttachments } from '../core/attachments';
import type { OpenProject } from '../core/projects';
import { perWork, type Work } from '../core/work';

/** A sweep reads every file record, and what gathers in a day is a few copies of files that were edited by hand. */
const sweepEveryMs = 24 * 60 * 60 * 1000;
/** Leaves an owner's first moments, and short-lived owners, alone. */
const firstSweepMs = 10 * 60 * 1000;

const dueOf = perWork(() => new Map<string, number>());

/** Frees the file contents that nothing in the record points at. */
export async function sweepContents(work: Work, project: OpenProject): Promise<void> {
  const { store, contents } = project;
  await contents.sweep(() => {
    // A revert saves files before it records them, so recent writes are spared while any task is busy.
    if (!store.pick('task', ['number']).some(({ number }) => work.locks.isBusy(number)))
      contents.written.clear();
    const files = store.pick('file', ['before', 'after']);
    const findings = store.pick('finding', ['anchor']);
    const messages = store.pick('message', ['attachments']);
    return new Set([
      ...hashesIn({
        files,
        reverts: store.find('revert'),
        findings,
        messages,
        turns: store.pick('turn', ['transcript']),
      }),
      ...contents.written,
    ]);
  });
  sweepAttachments(project);
}

/** Checkpoints copy what the person edits between turns, and no diff keeps those copies. */
export async function sweepIfDue(work: Work, project: OpenProject): Promise<void> {
  const now = work.options.now();
  const due = dueOf(work).get(project.id) ?? now + firstSweepMs;
  dueOf(work).set(project.id, now < due ? due : now + sweepEveryMs);
  if (now >= due) await sweepContents(work, project);
}
