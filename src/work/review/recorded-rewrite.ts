import { setImmediate } from 'node:timers/promises';
import { resumePlan, type RewriteOptions } from '../../changes/rewrite';
import { msg } from '../../i18n/phrase';
import { DevamError, messageOf } from '../../model/errors';
import type { Revert, RewritePlan } from '../../model/revert';
import { put, remove } from '../../store/change';
import { countOldTasks, recount } from '../changes/totals';
import { progressTo, type Connection } from '../core/connections';
import { ownEnvironment } from '../core/environments';
import type { OpenProject, TaskContext } from '../core/projects';
import { withTask } from '../core/task-state';
import { perWork, type Work } from '../core/work';
import { spreadNews } from '../runs/sync-keeper';

/** Progress is told, and other callers are served, once in this many files. */
const progressStep = 500;

const underWay = perWork(() => new Set<Promise<unknown>>());

/** An owner waits for this before it lets go, so that the next one does not write the same files at the same time. */
export function rewritesUnderWay(work: Work): Promise<unknown> {
  return Promise.allSettled(underWay(work));
}

/** Like `withTask`, for an action that reads or writes the task's files: a rewrite that was cut off is completed first. */
export function withTaskFiles<T>(
  work: Work,
  task: number,
  action: (context: TaskContext) => Promise<T>,
): Promise<T> {
  return withTask(work, task, async (context) => {
    for (const { id, pending } of context.project.store.pick('revert', ['id', 'pending'], {
      taskId: context.task.id,
    }))
      if (pending) await completeRewrite(work, context, id);
    return action(context);
  });
}

/** Completes whatever an earlier owner was rewriting in a project when it was killed, and the counts that it lacks. */
export function completeRewrites(work: Work, project: OpenProject): void {
  const { store } = project;
  if (store.wasUpgraded) countOldTasks(work, project);
  for (const { taskId, pending } of store.pick('revert', ['taskId', 'pending'])) {
    const task = pending && store.get('task', taskId);
    if (!task) continue;
    withTaskFiles(work, task.number, () => Promise.resolve()).catch((error: unknown) => {
      work.options.log.warn(`Completing a revert or an apply of task ${task.number}: ${messageOf(error)}`);
    });
  }
}

/**
 * Runs a revert, an apply or an undo, all or nothing. `rewrite` calls `begin` before its first write, which puts the
 * record and the plan in the store. After a failure the record is as it was. After a kill the next owner completes the plan.
 */
export async function recordedRewrite<T>(
  work: Work,
  context: TaskContext,
  { id, directory }: { id: string; directory: string },
  rewrite: (begin: (record: Revert, plan: RewritePlan) => void) => Promise<T>,
): Promise<T> {
  const { project, task } = context;
  const earlier = project.store.get('revert', id);
  const outcome = await betweenTurns(work, project, directory, async () => {
    let begun: Revert | undefined;
    const result = await rewrite((record, pending) => {
      project.commit(task, [put('revert', { ...record, pending })]);
      begun = record;
    }).catch((error: unknown) => {
      if (begun && error instanceof DevamError)
        project.commit(task, [earlier ? put('revert', earlier) : remove('revert', id)]);
      throw error;
    });
    if (begun) project.commit(task, [put('revert', begun)]);
    return result;
  });
  await recount(context);
  await spreadNews(work, project, task.id);
  return outcome;
}

/** Tells the caller how a long rewrite is going, under the id of its request. */
export function progressFor(connection: Connection, id: string): RewriteOptions['progress'] {
  return async (done, total) => {
    if (done % progressStep !== 0) return;
    progressTo(connection, id)(msg`Rewritten ${done} of ${total} files`);
    await setImmediate();
  };
}

/** Files are not rewritten under an agent that is in the middle of a turn: its diff would be credited with them. */
export function requireNoRunningTurn({ store }: OpenProject, directory: string): void {
  for (const { runId, taskId } of store.find('launch', { activity: ['working', 'waiting'] })) {
    const run = store.get('run', runId);
    const inTurn = store.count('turn', { runId, state: 'running' }) > 0;
    // An agent may have moved to another worktree, in this turn or an earlier one.
    const worksHere = run?.directory === directory || store.count('turn', { runId, directory }) > 0;
    if (!inTurn || run?.role !== 'work' || !worksHere) continue;
    const task = store.get('task', taskId)?.number ?? 0;
    throw new DevamError(
      'conflict',
      msg`An agent of #${task} is working in ${directory}. Wait for it, or interrupt it first.`,
    );
  }
}

async function completeRewrite(work: Work, context: TaskContext, id: string): Promise<void> {
  const { project, task } = context;
  const stored = project.store.get('revert', id);
  const directory =
    stored && (stored.appliedTo ?? stored.directory ?? project.store.get('run', stored.runId)?.directory);
  if (!stored?.pending || !directory) return;
  const { pending, ...record } = stored;
  const place = {
    directory,
    addDirs: task.addDirs,
    contents: project.contents,
    environment: ownEnvironment(),
  };
  const blocked = await betweenTurns(work, project, directory, () => resumePlan(pending, place));
  if (blocked.length > 0)
    work.options.log.warn(`Left as they were edited since, in ${directory}: ${blocked.join(', ')}`);
  const files = record.files.filter(({ path }) => !blocked.includes(path));
  project.commit(task, [put('revert', { ...record, files })]);
  await recount(context);
}

/**
 * Rewrites files in `directory` while no turn there is open, so that no run is credited with it. A shell or custom agent
 * is always in a turn, so its turn is closed first and a new one is opened afterwards.
 */
export async function betweenTurns<T>(
  work: Work,
  project: OpenProject,
  directory: string,
  rewrite: () => Promise<T>,
): Promise<T> {
  const { store } = project;
  requireNoRunningTurn(project, directory);
  const openEnded = store
    .find('launch', { activity: 'unknown' })
    .filter(
      ({ runId }) =>
        store.get('run', runId)?.directory === directory &&
        store.count('turn', { runId, state: 'running' }) > 0,
    );
  const keepers = await Promise.all(openEnded.map(({ id }) => work.keepers.of(id)));
  try {
    await Promise.all(keepers.map((keeper) => keeper.turn('close')));
    const rewriting = rewrite();
    underWay(work).add(rewriting);
    return await rewriting.finally(() => underWay(work).delete(rewriting));
  } finally {
    await Promise.allSettled(keepers.map((keeper) => keeper.turn('open')));
  }
}
