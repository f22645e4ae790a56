import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { commitTree, isAncestor, treeOf } from '../../changes/commit';
import { splitRenames } from '../../changes/file-changes';
import { git, gitList, gitTextIfAny, unlessGitFails, type GitContext } from '../../changes/git';
import { commitOf, positionInRepository } from '../../changes/locate';
import { mergeCommits } from '../../changes/merge';
import { holdsSavedWork } from '../../changes/save-worktree';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { PullRequest } from '../../model/forge';
import type { Run } from '../../model/run';
import { runsIn } from '../changes/steps';
import { committable, type Share } from '../changes/task-result';
import { commitMessageOf, commitOnBranch, treeWithShare } from '../review/commit-task';
import { requireNoRunningTurn } from '../review/recorded-rewrite';

/** The repository that branches are pushed to. */
export interface Destination {
  tipOf(branch: string): Promise<string | undefined>;
  push(commit: string, branch: string): Promise<void>;
}

export interface PublishRequest {
  /** The task's own changes, and before them those of the tasks that it comes after. */
  share: Share;
  earlier: Share[];
  place: GitContext;
  destination: Destination;
  /** The branch that the pull request is for, and its commit on the forge. */
  base: { branch: string; tip: string };
  /** The one that is being updated. */
  pullRequest?: PullRequest;
}

/**
 * Commits a task's changes and pushes them. The branch that the task works on is used when all that it would publish is
 * the task's. Otherwise the changes are made again on a branch that exists only on the forge, and the checkout is not touched.
 */
export async function publish(request: PublishRequest) {
  const { share, place, destination, base, pullRequest } = request;
  const own = await ownBranch(request);
  const suffix = createHash('sha256').update(share.task.id).digest('hex').slice(0, 6);
  const branch = own ?? pullRequest?.branch ?? `devam/${share.task.number}-${suffix}`;
  const pushed = await destination.tipOf(branch);
  const message = commitMessageOf(share, pullRequest?.pushedAt);
  if (own) requireNoRunningTurn(share.project, place.directory);
  const made = share.task.pullRequest && (await commitOf(place, share.task.pullRequest.commit));
  const previous = made && pushed && (await isAncestor(place, made, pushed)) ? made : pushed;
  const commit = own
    ? await commitOnBranch(share, place, message)
    : await commitApart(request, previous, message);
  if (!pullRequest && (await isAncestor(place, commit, base.tip)))
    throw new DevamError(
      'bad-input',
      msg`#${share.task.number} has no changes that ${base.branch} lacks, so there is nothing to open a pull request with.`,
    );

  const merged = pushed
    ? await mergeCommits(place, [commit, pushed], `Merge what others pushed to ${branch}`)
    : commit;
  if (!merged) {
    const advice =
      share.run.worktree && own
        ? msg`\`devam worktree update ${share.task.number}\` hands the conflicts to the agent.`
        : msg`Merge the branch by hand.`;
    throw new DevamError(
      'conflict',
      msg`Someone else has pushed to ${branch}, and their changes conflict with the task's. Nothing was pushed. ${advice}`,
    );
  }
  if (merged !== pushed) await destination.push(merged, branch);
  // Git declines if that would overwrite an edit, and the next push merges again.
  if (own && merged !== commit)
    await git(place, ['merge', '--quiet', '--ff-only', '--no-autostash', merged]).catch(unlessGitFails);
  return { branch, commit, isOwnBranch: !!own, hasMoved: merged !== pushed };
}

/** The branch that the task's directory is on, if the pull request is to come from it. */
async function ownBranch(request: PublishRequest): Promise<string | undefined> {
  const { share, earlier, place, base, pullRequest } = request;
  const { run, task } = share;
  const branch = place.directory === run.directory ? (await positionInRepository(place)).branch : undefined;
  if (pullRequest) {
    if (branch === pullRequest.branch) {
      if (!(await holdsUnpushed(place, run, [base.tip, pullRequest.commit]))) return branch;
      throw new DevamError(
        'conflict',
        msg`${branch} now holds commits of your ${run.worktree?.from ?? ''} that are not on GitHub. Push those first.`,
      );
    }
    if (!(await commitOf(place, `refs/heads/${pullRequest.branch}`))) return undefined;
    throw new DevamError(
      'conflict',
      fs.existsSync(run.directory)
        ? msg`The pull request of #${task.number} is from ${pullRequest.branch}, and ${run.directory} is not on that branch. Switch back to it, or keep the run that is.`
        : msg`The worktree of run ${run.number} of #${task.number} was removed. Continue the run to make it again, or merge ${pullRequest.branch}.`,
    );
  }
  if (!branch || branch === base.branch) return undefined;
  if (run.worktree?.branch !== branch) return (await isMadeForTask(request)) ? branch : undefined;
  // The result of a task in the checkout may hold the person's edits, where they could not be told apart.
  const start = earlier.every((each) => each.run.worktree) ? startOf(earlier[0] ?? share) : run.worktree.base;
  const isApart =
    start &&
    (await isAncestor(place, start, base.tip)) &&
    !(await holdsUnpushed(place, run, [base.tip])) &&
    !(await holdsSavedWork(place, base.tip));
  return isApart ? branch : undefined;
}

/** Whether the branch that is checked out was made for the task: it holds no other work, and nobody else has it. */
export async function isMadeForTask({
  share,
  earlier,
  place,
  destination,
  base,
}: PublishRequest): Promise<boolean> {
  const { branch, head } = await positionInRepository(place);
  const start = startOf(share, 'startedAt');
  if (!branch || !start || earlier.length > 0 || !(await isAncestor(place, start, base.tip))) return false;
  const paths = new Set(splitRenames(committable(share.steps)).map(({ path }) => path));
  const committed = await gitList(place, [
    'log',
    '-z',
    '--format=',
    '--name-only',
    '--no-renames',
    '-m',
    `${base.tip}..HEAD`,
    '--',
  ]);
  if (!committed.every((path) => paths.has(path))) return false;
  const pushed = await destination.tipOf(branch);
  return !pushed || (pushed === head && committed.length > 0);
}

/** Whether a worktree has taken in commits of the person's branch that none of `published` has, as by a merge of the agent's. */
async function holdsUnpushed(place: GitContext, { worktree }: Run, published: string[]): Promise<boolean> {
  const theirs = worktree?.from && (await commitOf(place, `refs/heads/${worktree.from}`));
  const shared = theirs && (await gitTextIfAny(place, ['merge-base', 'HEAD', theirs]));
  return (
    !!shared &&
    !!(await gitTextIfAny(place, ['rev-list', '-1', '--ignore-missing', shared, '--not', ...published]))
  );
}

/** Makes the changes on the last commit that the task shares with the forge. Each predecessor gets a commit of its own. */
async function commitApart(
  { share, earlier, place, base }: PublishRequest,
  previous: string | undefined,
  message: string,
) {
  const start = await gitTextIfAny(place, ['merge-base', startOf(share) ?? 'HEAD', base.tip]);
  if (!start)
    throw new DevamError('git', msg`This repository shares no history with ${base.branch} on GitHub.`);

  let head = start;
  // A worktree that stands on the forge's own commits has had its predecessors' work from there.
  for (const each of start === share.run.worktree?.base ? [share] : [...earlier, share]) {
    const tree = await treeWithShare(each, place, { onto: head });
    if (tree !== (await treeOf(place, head)))
      head = await commitTree(place, {
        tree,
        parents: [head],
        message: commitMessageOf(each),
        published: !previous,
      });
  }
  if (!previous) return head;
  const tree = await treeOf(place, head);
  const parents = (await isAncestor(place, start, previous)) ? [previous] : [previous, start];
  const isSame = parents.length === 1 && tree === (await treeOf(place, previous));
  return isSame ? previous : commitTree(place, { tree, parents, message, published: true });
}

/** The commit that a task's files stand on: its worktree's base, or HEAD at its latest turn or at its first. */
function startOf(share: Share, order: 'startedAt' | '-startedAt' = '-startedAt'): string | undefined {
  const runId = runsIn(share, share.run).map(({ id }) => id);
  return share.run.worktree?.base ?? share.project.store.first('turn', { runId }, { order })?.before?.head;
}
