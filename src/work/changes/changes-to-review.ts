import fs from 'node:fs';
import { worktreeChanges } from '../../changes/apply';
import { firstAndLastVersions } from '../../changes/combine';
import { Disk } from '../../changes/disk';
import { sameVersion, splitRenames, toFileChanges, type Difference } from '../../changes/file-changes';
import { parentOf, staysInside } from '../../changes/file-names';
import { unlessGitFails } from '../../changes/git';
import { commitOf } from '../../changes/locate';
import type { FileChange } from '../../model/file-change';
import type { Run } from '../../model/run';
import { ownEnvironment } from '../core/environments';
import type { TaskContext } from '../core/projects';
import { combineSteps, directoryOf, directorySteps, runsIn, type Step } from './steps';
import { attemptOf, taskSteps } from './task-changes';

/**
 * The task's changes as a reviewer will find them in `author`'s directory: each file ends as it is now, edits by hand included.
 * With `since`, only what changed after that time, in the task's files or by hand in others.
 */
export async function changesToReview(
  context: TaskContext,
  author: Run,
  since?: number,
): Promise<FileChange[]> {
  const { contents } = context.project;
  // A worktree that was applied is still reviewed where it is.
  const steps = attemptOf(context, author).isApplied
    ? directorySteps(context, author)
    : taskSteps(context, author);
  const isNew = ({ endedAt = Infinity }: Step) => since === undefined || endedAt > since;
  const recorded = await combineSteps(context, steps.filter(isNew));
  const directory = directoryOf(steps, author);
  if (!fs.existsSync(directory)) return recorded;

  const disk = new Disk(directory);
  const earlier = steps.filter((step) => !isNew(step));
  const touched = since === undefined ? [] : await touchedSince(context, author, { disk, earlier, since });
  const differences: Difference[] = [];
  for (const file of new Map(
    [...splitRenames(recorded), ...touched].map((each) => [each.path, each]),
  ).values()) {
    const after = staysInside(file.path) ? await disk.save(file.path, contents) : file.after;
    if (!sameVersion(file.before, after)) differences.push({ ...file, after });
  }
  return toFileChanges(differences, contents);
}

/** The files that were written after `since`, each starting from the last version that is known from before. */
async function touchedSince(
  context: TaskContext,
  author: Run,
  { disk, earlier, since }: { disk: Disk; earlier: Step[]; since: number },
): Promise<Difference[]> {
  const { store, contents } = context.project;
  // A file that is gone has no time of its own, but its folder has.
  const isTouched = (name: string): boolean => {
    const stat = name ? disk.stat(name) : fs.statSync(disk.directory);
    return stat ? stat !== 'forbidden' && stat.ctimeMs > since : isTouched(parentOf(name));
  };
  const { last } = firstAndLastVersions(earlier.flatMap(({ files }) => files));
  const own = [...last].flatMap(([path, before]) => (isTouched(path) ? { path, before, marks: [] } : []));

  const runId = runsIn(context, author).map(({ id }) => id);
  const lastTurn = store.first('turn', { runId, endedAt: { before: since + 1 } }, { order: '-endedAt' });
  const place = { directory: disk.directory, environment: ownEnvironment() };
  const base = lastTurn?.after?.head && (await commitOf(place, lastTurn.after.head).catch(unlessGitFails));
  if (!base) return own;
  const ofOthers = changedByOtherTasks(context, disk.directory, since);
  const only = (name: string) => !last.has(name) && !ofOthers.has(name) && isTouched(name);
  return [...own, ...splitRenames(await worktreeChanges({ ...place, base, contents, only }))];
}

function changedByOtherTasks(
  { project: { store }, task }: TaskContext,
  directory: string,
  since: number,
): Set<string> {
  const turnId = store
    .pick('turn', ['id', 'taskId', 'runId', 'directory'], { endedAt: { from: since } })
    .filter(
      (turn) =>
        turn.taskId !== task.id && (turn.directory ?? store.get('run', turn.runId)?.directory) === directory,
    )
    .map(({ id }) => id);
  return new Set(store.pick('file', ['path'], { turnId }).map(({ path }) => path));
}
