import fs from 'node:fs';
import { worktreeChanges } from '../../changes/apply';
import { endsOf } from '../../changes/combine';
import { byEachPath, describeAll, sameVersion, type Difference } from '../../changes/describe';
import { Disk } from '../../changes/disk';
import { commitOf } from '../../changes/locate';
import { parentOf, staysInside } from '../../changes/names';
import type { FileChange } from '../../model/file-change';
import type { Run } from '../../model/run';
import { ownEnvironment } from '../projects/environments';
import type { Held } from '../projects/open-project';
import { combined, directorySteps, runsIn, type Step } from './steps';
import { attemptOf, taskSteps } from './task-changes';

/**
 * The task's changes as a reviewer will find them in `author`'s directory: each file ends as it is now, edits by hand included.
 * With `since`, only what changed after that time, in the task's files or by hand in others.
 */
export async function changesToReview(held: Held, author: Run, since?: number): Promise<FileChange[]> {
  const { contents } = held.project;
  // A worktree that was applied is still reviewed where it is.
  const isElsewhere = attemptOf(held, author).directory !== author.directory;
  const steps = isElsewhere ? directorySteps(held, author) : taskSteps(held, author);
  const isNew = ({ endedAt = Infinity }: Step) => since === undefined || endedAt > since;
  const recorded = await combined(held, steps.filter(isNew));
  if (!fs.existsSync(author.directory)) return recorded;

  const disk = new Disk(author.directory);
  const byHand =
    since === undefined
      ? []
      : await touchedSince(
          held,
          author,
          steps.filter((step) => !isNew(step)),
          since,
        );
  const differences: Difference[] = [];
  for (const file of new Map(
    [...byHand, ...byEachPath(recorded)].map((each) => [each.path, each]),
  ).values()) {
    const after = staysInside(file.path) ? await disk.save(file.path, contents) : file.after;
    if (!sameVersion(file.before, after)) differences.push({ ...file, after });
  }
  return describeAll(differences, contents);
}

/** The files that were written after `since`, each starting from the last version that is known from before. */
async function touchedSince(held: Held, author: Run, earlier: Step[], since: number): Promise<Difference[]> {
  const { store, contents } = held.project;
  const disk = new Disk(author.directory);
  // A file that is gone has no time of its own, but its folder has.
  const isTouched = (name: string): boolean => {
    const stat = name ? disk.stat(name) : fs.statSync(author.directory);
    return stat ? stat !== 'forbidden' && stat.ctimeMs > since : isTouched(parentOf(name));
  };
  const { last } = endsOf(earlier.flatMap(({ files }) => files));
  const own = [...last].flatMap(([path, before]) => (isTouched(path) ? { path, before, marks: [] } : []));

  const runId = runsIn(held, author).map(({ id }) => id);
  const head = store.first('turn', { runId, startedAt: { before: since + 1 } }, { order: '-startedAt' })
    ?.after?.head;
  const place = { directory: author.directory, environment: ownEnvironment() };
  const base = head && (await commitOf(place, head));
  if (!base) return own;
  const only = (name: string) => !last.has(name) && isTouched(name);
  return [...own, ...byEachPath(await worktreeChanges({ ...place, base, contents, only }))];
}
