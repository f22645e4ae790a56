import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { isInAddedDirectory } from '../../changes/added-directories';
import type { GitContext } from '../../changes/git';
import { lacksCredentials, push, pushTarget, remoteTip } from '../../changes/remotes';
import { joined, msg, type Text } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { PullRequest } from '../../model/forge';
import { put } from '../../store/change';
import { checkpointRunningTurns } from '../changes/running-turns';
import { notesOn, runsIn, somePaths } from '../changes/steps';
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
import { publish, type Destination } from './publish';
import { hostingOf, type Hosting } from './repositories';
import { hostOf } from './tokens';
import { pollerOf } from './watch';

/** Each step finds what an earlier try has done, so that it can be cut off anywhere and asked for again. */
export const openPullRequest: Operation<'pr.open'> = async (work, input, connection) => {
  const outcome = await withTaskFiles(work, input.task, async (context) => {
    const { project, task } = context;
    const progress = progressTo(connection, input.id);
    const { share, earlier } = await settledShares(work, context);
    const { environment, variables } = await beginRequest(work, project, input.variables);
    const directory = fs.existsSync(share.run.directory) ? share.run.directory : task.directory;
    const place = { directory, environment };
    const hosting = await hostingOf(place, variables);
    const repository = task.pullRequest?.state === 'open' ? task.pullRequest.repository : hosting.repository;
    const forge = await forgeOf(work, repository);

    // The forge is asked first, so that nothing is committed or pushed without a log-in that works.
    const known = task.pullRequest && (await forge.readPullRequest(task.pullRequest.number));
    const pullRequest = known?.state === 'open' ? task.pullRequest : undefined;
    if (
      known?.state === 'merged' &&
      share.steps.every(({ startedAt }) => startedAt <= (task.pullRequest?.pushedAt ?? 0))
    )
      throw new DevamError(
        'conflict',
        msg`The pull request of #${task.number} was merged, and the task has changed nothing since.`,
      );
    const remotes = gitRemotes(work, hosting, place, task.directory);
    const base = await chooseBase(forge, remotes.baseTip, {
      wanted: pullRequest ? known?.base : input.base,
      share,
    });

    progress(msg`Committing and pushing`);
    const pushedAt = work.options.now();
    const published = await publish({ share, earlier, place, destination: remotes, base, pullRequest });
    const { branch, commit } = published;
    const head = { owner: hosting.pushOwner, branch };
    const description = await descriptionOf(context);
    const existing = pullRequest ? known : await forge.findPullRequest(head);
    const remote =
      existing ??
      (await forge.createPullRequest({ ...description, head, base: base.branch, draft: input.draft }));
    const isOurs = !existing || [pullRequest?.described, hashOf(description)].includes(hashOf(existing));
    if (existing && isOurs && hashOf(existing) !== hashOf(description))
      await forge.describePullRequest(existing.number, description);

    const { number, url } = remote;
    const record: PullRequest = {
      ...{ repository, number, url, branch, commit, pushedAt, base: base.branch, state: 'open' },
      checks: published.hasMoved ? undefined : pullRequest?.checks,
      described: isOurs ? hashOf(description) : (pullRequest?.described ?? ''),
      openedAt: pullRequest?.openedAt ?? pushedAt,
    };
    project.commit(task, [put('task', { ...freshTask(context), pullRequest: record, touchedAt: pushedAt })]);
    const summary = !existing
      ? msg`Opened pull request ${number} for #${task.number}:`
      : published.hasMoved
        ? msg`Updated pull request ${number} of #${task.number}:`
        : msg`Pull request ${number} of #${task.number} has all its changes already:`;
    const warnings = [
      !isOurs && msg`Its description was written or edited on GitHub, so it was left as it is.`,
      ...(await leftBehind(share, published.isOwnBranch ? place : undefined)),
    ].filter((warning) => warning !== false);
    return { pullRequest: record, created: !existing, summary: joined([summary, url]), warnings };
  });
  await pollerOf(work).poll(input.task);
  return outcome;
};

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

/** The one that is asked for, or the one that the task began on if the forge has it, or else the default branch. */
async function chooseBase(
  forge: Forge,
  tipOf: (branch: string) => Promise<string | undefined>,
  { wanted, share }: { wanted?: string; share: Share },
): Promise<{ branch: string; tip: string }> {
  const fallback = wanted ?? (await forge.defaultBranch());
  const { project, run } = share;
  const from = run.worktree
    ? run.worktree.from
    : project.store.first('turn', { runId: run.id })?.before?.branch;
  for (const branch of new Set([wanted ?? from ?? fallback, fallback])) {
    const tip = await tipOf(branch);
    if (tip) return { branch, tip };
  }
  throw new DevamError(
    'not-found',
    msg`The repository on GitHub has no branch ${fallback} to open a pull request for. Push it first.`,
  );
}

/** Git uses the person's own keys and credential helpers. Only where it has none does it get the token, for that host alone. */
function gitRemotes(work: Work, hosting: Hosting, place: GitContext, checkout: string) {
  const { base, push: remote, repository } = hosting;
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
  const destination: Destination = {
    tipOf: (branch) => authorised((at) => remoteTip(at, pushTarget(remote), branch)),
    push: (commit, branch) => authorised((at) => push(at, remote.name, commit, branch)),
  };
  return {
    ...destination,
    baseTip: (branch: string) => authorised((at) => remoteTip(at, base.name, branch)),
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
