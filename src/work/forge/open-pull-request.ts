import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { isInAddedDirectory } from '../../changes/added-directories';
import type { GitContext } from '../../changes/git';
import { lacksCredentials, push, pushTarget, remoteTip } from '../../changes/remotes';
import type { ForgeVariables } from '../../contract/operations/forge';
import { joined, msg, type Text } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { PullRequest } from '../../model/forge';
import { put } from '../../store/change';
import { checkpointRunningTurns } from '../changes/running-turns';
import { filesChangedAt, notesOn, runsIn, somePaths } from '../changes/steps';
import { sharesOf, type Share } from '../changes/task-result';
import { progressTo } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { runNamed, runsOf } from '../core/run-state';
import { freshTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { uncommittedPaths } from '../review/commit-task';
import { descriptionOf } from '../review/finish-task';
import { requireNoRunningTurn, withTaskFiles } from '../review/recorded-rewrite';
import { beginRequest, forgeOf, tokensOf } from './connect';
import type { Description, Forge } from './forge';
import { isMadeForTask, publish, type Destination, type PublishRequest } from './publish';
import { hostingOf, type Hosting } from './repositories';
import { hostOf } from './tokens';
import { pollerOf } from './watch';

export const openPullRequest: Operation<'pr.open'> = async (work, input, connection) => {
  const outcome = await withTaskFiles(work, input.task, (context) =>
    open(work, context, input, progressTo(connection, input.id)),
  );
  await pollerOf(work).poll(input.task);
  return outcome;
};

/** Each step finds what an earlier try has done, so that it can be cut off anywhere and asked for again. */
async function open(
  work: Work,
  context: TaskContext,
  asked: { base?: string; draft?: boolean; variables?: ForgeVariables },
  progress: (text: Text) => void,
) {
  const { project, task } = context;
  const { share, earlier } = await settledShares(work, context);
  const { environment, variables } = await beginRequest(work, project, asked.variables);
  const place = {
    directory: fs.existsSync(share.run.directory) ? share.run.directory : task.directory,
    environment,
  };
  const hosting = await hostingOf(place, variables);
  const remotes = gitRemotes(work, hosting, place, task.directory);

  // The forge is asked first, so that nothing is committed or pushed without a log-in that works.
  const { pullRequest, known } = (await stillOpen(work, share)) ?? {};
  const repository = pullRequest?.repository ?? hosting.repository;
  const forge = await forgeOf(work, repository);
  const request = { share, earlier, place, destination: remotes, pullRequest };
  const base = await chooseBase(forge, request, remotes.baseTip, known?.base ?? asked.base);

  progress(msg`Committing and pushing`);
  const pushedAt = work.options.now();
  const { branch, commit, hasMoved, isOwnBranch } = await publish({ ...request, base });
  const head = { owner: hosting.pushOwner, branch };
  const description = await descriptionOf(context);
  const existing = known ?? (await forge.findPullRequest(head));
  const { number, url } =
    existing ??
    (await forge.createPullRequest({ ...description, head, base: base.branch, draft: asked.draft }));
  const [had, described] = [hashOf(existing ?? description), hashOf(description)];
  const wasEdited = had !== described && had !== pullRequest?.described;
  if (had !== described && !wasEdited) await forge.describePullRequest(number, description);

  const record: PullRequest = {
    ...{ repository, number, url, branch, commit, pushedAt, base: base.branch, state: 'open' },
    checks: hasMoved ? undefined : pullRequest?.checks,
    described: wasEdited ? (pullRequest?.described ?? '') : described,
    openedAt: pullRequest?.openedAt ?? pushedAt,
  };
  project.commit(task, [put('task', { ...freshTask(context), pullRequest: record, touchedAt: pushedAt })]);
  const outcome = !existing
    ? msg`Opened pull request ${number} for #${task.number}:`
    : hasMoved
      ? msg`Updated pull request ${number} of #${task.number}:`
      : msg`Pull request ${number} of #${task.number} has all its changes already:`;
  const warnings = [
    ...(wasEdited ? [msg`Its description was written or edited on GitHub, so it was left as it is.`] : []),
    ...(known && (asked.draft || (asked.base ?? known.base) !== known.base)
      ? [msg`--draft and --base apply only to a new pull request. Change this one on GitHub.`]
      : []),
    ...(await leftBehind(share, isOwnBranch ? place : undefined)),
  ];
  return { pullRequest: record, created: !existing, summary: joined([outcome, url]), warnings };
}

/** The task's pull request, as it is on record and on the forge, if it can be added to. */
async function stillOpen(work: Work, share: Share) {
  const { pullRequest, number } = share.task;
  if (!pullRequest || pullRequest.restored) return undefined;
  const known = await (await forgeOf(work, pullRequest.repository)).readPullRequest(pullRequest.number);
  if (known.state === 'merged' && filesChangedAt(share, share.run) <= pullRequest.pushedAt)
    throw new DevamError(
      'conflict',
      msg`The pull request of #${number} was merged, and the task has changed nothing since.`,
    );
  return known.state === 'open' ? { pullRequest, known } : undefined;
}

async function settledShares(work: Work, context: TaskContext): Promise<{ share: Share; earlier: Share[] }> {
  const { project } = context;
  const run = runNamed(context, undefined);
  const runId = runsIn(context, run).map(({ id }) => id);
  if (project.store.count('turn', { runId, state: 'running' }) > 0)
    requireNoRunningTurn(project, run.directory);
  await checkpointRunningTurns(work, context, runsOf(context));
  const shares = sharesOf(context);
  const share = shares.pop() ?? { ...context, run, steps: [] };
  const moved = share.steps.find(({ directory, files }) => directory && files.length > 0)?.directory;
  if (moved)
    throw new DevamError(
      'refused',
      msg`The agent moved to ${moved}. Commit and push its work from there, after \`devam finish ${context.task.number}\`.`,
    );
  return { share, earlier: shares };
}

/** The branch that is `wanted`, or else the one that the task began on if the forge has it, or else the default one. */
async function chooseBase(
  forge: Forge,
  request: Omit<PublishRequest, 'base'>,
  tipOf: Destination['tipOf'],
  wanted: string | undefined,
): Promise<PublishRequest['base']> {
  const branch = wanted ?? (await forge.defaultBranch());
  const tip = await tipOf(branch);
  if (!tip)
    throw new DevamError(
      'not-found',
      msg`The repository on GitHub has no branch ${branch} to open a pull request for. Push it first.`,
    );
  const base = { branch, tip };
  const { project, run } = request.share;
  const from = run.worktree
    ? run.worktree.from
    : project.store.first('turn', { runId: run.id })?.before?.branch;
  if (wanted || !from || from === branch || (!run.worktree && (await isMadeForTask({ ...request, base }))))
    return base;
  const fromTip = await tipOf(from);
  return fromTip ? { branch: from, tip: fromTip } : base;
}

/** Git uses the person's own keys and credential helpers. Only where it has none does it get the token, for that host alone. */
function gitRemotes(work: Work, hosting: Hosting, place: GitContext, checkout: string) {
  const { base, push: remote, pushOwner, repository } = hosting;
  if (!base || !remote)
    throw new DevamError('git', msg`${checkout} has no remote to push to. Add one with \`git remote add\`.`);

  async function authorised<T>(action: (at: GitContext) => Promise<T>): Promise<T> {
    try {
      return await action(place);
    } catch (error) {
      if (!lacksCredentials(error)) throw error;
      const secret = Buffer.from(`x-access-token:${await tokensOf(work).for(repository.api)}`).toString(
        'base64',
      );
      const count = Number(place.environment.GIT_CONFIG_COUNT ?? 0);
      const environment = {
        ...place.environment,
        GIT_CONFIG_COUNT: String(count + 1),
        [`GIT_CONFIG_KEY_${count}`]: `http.${new URL(repository.api).protocol}//${hostOf(repository.api)}/.extraHeader`,
        [`GIT_CONFIG_VALUE_${count}`]: `Authorization: Basic ${secret}`,
      };
      // A hook sees the environment, and in a worktree it may be the agent's own.
      return action({ directory: checkout, environment });
    }
  }
  // Where both of a remote's URLs lead to one repository, the one for pushing is the one that has a log-in.
  const baseRemote = base === remote && pushOwner === repository.owner ? pushTarget(remote) : base.name;
  const destination: Destination = {
    tipOf: (branch) => authorised((at) => remoteTip(at, pushTarget(remote), branch)),
    push: (commit, branch) => authorised((at) => push(at, remote.name, commit, branch)),
  };
  return {
    ...destination,
    baseTip: (branch: string) => authorised((at) => remoteTip(at, baseRemote, branch)),
  };
}

/** What the person may expect to find in the pull request, and will not. */
async function leftBehind({ run, steps }: Share, place: GitContext | undefined): Promise<Text[]> {
  const added = [
    ...new Set(steps.flatMap(({ files }) => files.filter(isInAddedDirectory).map(({ path }) => path))),
  ];
  const uncommitted = place && run.worktree ? await uncommittedPaths(place) : [];
  return [
    ...notesOn(steps),
    added.length > 0 && msg`Not in it, as they are in another directory: ${somePaths(added)}.`,
    uncommitted.length > 0 &&
      msg`Not in it, as the agent did not make them: changes to ${somePaths(uncommitted)}. Commit them in the worktree to have them pushed.`,
  ].filter((warning) => warning !== false);
}

function hashOf({ title, body }: Description): string {
  return createHash('sha256').update(`${title}\n${body}`.replace(/\s+/g, ' ').trim()).digest('hex');
}
