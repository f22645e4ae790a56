import { worktreeChanges } from '../../changes/apply';
import { isAncestor } from '../../changes/commit';
import { rawDiff, type GitContext } from '../../changes/git';
import { commitOf, positionOf } from '../../changes/locate';
import { concludeMerge, merge } from '../../changes/merge';
import { pushTarget, remotesOf, remoteTip } from '../../changes/remotes';
import { counted, joined, msg, type Text } from '../../i18n/phrase';
import { DevamError, messageOf, textOf } from '../../model/errors';
import { successorOf } from '../../model/run';
import { oneLine } from '../../model/text';
import { newId } from '../../platform/ids';
import { put } from '../../store/change';
import { presentWorktree, type WorktreeRun } from '../changes/make-worktree';
import { directorySteps, lastUpdate, runsIn } from '../changes/steps';
import { recount } from '../changes/totals';
import type { TaskContext } from '../core/projects';
import { paragraphs } from '../core/prose';
import { runsOf } from '../core/run-state';
import { whenTask, withTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { sendTo } from '../runs/continue-run';
import { spreadNews } from '../runs/sync-keeper';
import { commitMessageOf, commitOnBranch } from './commit-task';
import { betweenTurns, withTaskFiles } from './recorded-rewrite';

/** Something to merge. The worktree's changes are counted from the one that `isBase`. */
interface Target {
  name: string;
  commit: string;
  isBase: boolean;
}

/** Merges, so that what has been pushed is never rewritten. Conflicts are left in the files, and go to the agent. */
export const updateWorktree: Operation<'worktree.update'> = async (work, input, connection) => {
  const { id, task } = input;
  const outcome = await withTaskFiles(work, task, async (context) => {
    const { project } = context;
    const run = presentWorktree(context, input.run);
    const place = { directory: run.directory, environment: await project.environment() };
    const merges = await betweenTurns(work, project, run.directory, () => update(work, context, run, place));
    await recount(context);
    await spreadNews(work, project, context.task.id);
    return { context, run: successorOf(run, runsOf(context)) ?? run, place, ...merges };
  });

  const { context, run, place, merged, conflicted, warnings } = outcome;
  const names = merged.join(', ');
  if (conflicted.length === 0) {
    const summary = names
      ? msg`Merged ${names} into the worktree of #${task}.`
      : msg`The worktree of #${task} is up to date.`;
    return { summary, conflicted, warnings };
  }
  const words = { id, text: '', preamble: requestToResolve(conflicted), route: String(msg`merge conflicts`) };
  const sent = await sendTo(work, context, { run: run.number, words }, connection);
  concludeAfterTurn(work, context, id, place).catch((error: unknown) =>
    work.options.log.warn(`Concluding the merge of task ${task}: ${messageOf(error)}`),
  );
  const summary = joined([
    msg`The merge left ${counted(conflicted.length, 'conflict')} for the agent.`,
    sent.summary,
  ]);
  return { summary, conflicted, warnings: [...warnings, ...sent.warnings] };
};

async function update(work: Work, context: TaskContext, run: WorktreeRun, place: GitContext) {
  const outcome = { merged: [] as string[], conflicted: await concludeMerge(place), warnings: [] as Text[] };
  if (outcome.conflicted.length > 0) return outcome;

  let { base } = run.worktree;
  for (const { name, commit, isBase } of await targetsOf(context, run, place, outcome.warnings)) {
    // An agent may have aborted a merge that is on record, or made one that is not.
    const isDone =
      (await isAncestor(place, commit, 'HEAD')) && (!isBase || (await isAncestor(place, commit, base)));
    if (isDone || outcome.conflicted.length > 0) continue;
    const share = { ...context, run, steps: directorySteps(context, run) };
    await commitOnBranch(share, place, commitMessageOf(context, lastUpdate(context, run)?.createdAt));
    outcome.conflicted = await merge(place, commit, `Merge ${name} into ${run.worktree.branch}`);
    outcome.merged.push(name);
    if (isBase) base = commit;
    await recordUpdate(work, context, run, { ...place, base });
  }
  return outcome;
}

/** What others have pushed to the task's pull request, and then the newest of the branch that the worktree was made from. */
async function targetsOf(
  { task }: TaskContext,
  { worktree }: WorktreeRun,
  place: GitContext,
  warnings: Text[],
): Promise<Target[]> {
  const pullRequest = task.pullRequest?.state === 'open' ? task.pullRequest : undefined;
  const branch =
    pullRequest?.base ?? worktree.from ?? (await positionOf(task.directory, place.environment)).branch;
  if (!branch)
    throw new DevamError(
      'not-found',
      msg`This worktree was made from no branch, so there is nothing to bring it up to date with.`,
    );

  const { all, push } = await remotesOf(place);
  const fetch = (remote: string, name: string) =>
    remoteTip(place, remote, name).catch((error: unknown) => {
      if (pullRequest) throw error;
      warnings.push(msg`Only your own ${name} was looked at. ${textOf(error)}`);
      return undefined;
    });
  const pushed =
    push && pullRequest?.branch === worktree.branch && (await fetch(pushTarget(push), worktree.branch));
  const theirs = all[0] && (await fetch(all[0].name, branch));
  // With a pull request, commits that the person has not pushed must stay out of the branch.
  const ours = pullRequest ? undefined : await commitOf(place, `refs/heads/${branch}`);
  const isRemote = theirs && (!ours || (ours !== theirs && (await isAncestor(place, ours, theirs))));
  const commit = isRemote ? theirs : ours;
  if (!commit)
    throw new DevamError('not-found', msg`The branch ${branch}, which this worktree was made from, is gone.`);
  return [
    ...(pushed ? [{ name: `${push.name}/${worktree.branch}`, commit: pushed, isBase: false }] : []),
    { name: isRemote ? `${all[0]?.name ?? ''}/${branch}` : branch, commit, isBase: true },
  ];
}

/** The index holds the task's work and what was merged, and none of the edits that the commit left out. */
async function recordUpdate(
  work: Work,
  context: TaskContext,
  run: WorktreeRun,
  place: GitContext & { base: string },
) {
  const { project, task } = context;
  const { base } = place;
  const own = new Set((await rawDiff(place, ['diff-index', '--cached', base])).map(({ name }) => name));
  const files = await worktreeChanges({
    ...place,
    contents: project.contents,
    only: (name) => own.has(name),
  });
  const runs = runsIn(context, run);
  const runId = (successorOf(run, runs) ?? run).id;
  project.commit(task, [
    put('revert', { id: newId(), taskId: task.id, runId, base, files, createdAt: work.options.now() }),
    ...runs.map((each) => put('run', { ...each, worktree: { ...run.worktree, base } })),
  ]);
}

function requestToResolve(conflicted: string[]): string {
  return paragraphs(
    'I have merged newer commits into your branch, and these files are in conflict:',
    conflicted.map((path) => `- ${oneLine(path, 300)}`).join('\n'),
    'Edit each one so that it keeps what both sides meant, and leave no conflict marker. `git status` and `git diff` show the sides. ' +
      'Do not commit or abort the merge: it is committed for you. Then say how you resolved each.',
  );
}

/** If this owner goes first, whatever next needs the branch concludes the merge. */
async function concludeAfterTurn(
  work: Work,
  { project, task }: TaskContext,
  messageId: string,
  place: GitContext,
) {
  const { store } = project;
  const turnOf = () => store.get('turn', store.get('message', messageId)?.turnId ?? '');
  await whenTask(work, task.number, () => turnOf()?.endedAt !== undefined);
  if (turnOf()?.state !== 'completed') return;
  await withTask(work, task.number, () =>
    betweenTurns(work, project, place.directory, () => concludeMerge(place)),
  );
}
