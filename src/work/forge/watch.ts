import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { counted, joined, msg } from '../../i18n/phrase';
import { hasCode, messageOf, textOf } from '../../model/errors';
import { describePullRequest, type PullRequest } from '../../model/forge';
import type { Task } from '../../model/task';
import { systemClock } from '../../platform/clock';
import { put, type Change } from '../../store/change';
import type { Where } from '../../store/query';
import { hasPreviews } from '../changes/preview';
import { unappliedWarning } from '../changes/task-changes';
import type { OpenProject, TaskContext } from '../core/projects';
import { currentRun, runsOf } from '../core/run-state';
import { freshTask, seenChanges, withTask } from '../core/task-state';
import { perWork, type Operation, type Work } from '../core/work';
import { stopRuns } from '../runs/stop-runs';
import { forgeOf, leastPollMs, tokensOf } from './connect';
import { newFindings, revisedFindings } from './feedback';
import type { Check } from './forge';

const minute = 60_000;

const day = 24 * 60 * minute;
/** A pull request is no longer read by itself once nobody has touched its task for this long. */
const watchedMs = 30 * day;

type Watched = Pick<Task, 'number' | 'status' | 'touchedAt' | 'pullRequest'>;

/** How often a pull request is read, by how long ago it was pushed. Checks report within minutes, and reviewers take days. */
function pollMs(sincePush: number): number {
  if (sincePush < 10 * minute) return minute / 4;
  return sincePush < day ? minute : 5 * minute;
}

/** Reads the open pull requests of tasks that are not archived, for as long as this owner owns. */
class Poller {
  /** By task. */
  private readonly timers = new Map<number, () => void>();
  private readonly polls = new Map<number, Promise<void>>();
  private readonly openings: (() => void)[] = [];
  private closed = false;

  constructor(private readonly work: Work) {
    // A task that is touched again, or merged into, has to be watched.
    work.projects.changes.add((number) => {
      if (number === undefined || this.timers.has(number) || this.polls.has(number)) return;
      void work.projects.findTask(number).then((found) => this.schedule(found?.task), this.warn);
    });
  }

  get isWatching(): boolean {
    return this.timers.size + this.polls.size > 0;
  }

  /** Looks for a project's pull requests once its opening, which the person waits for, is over. */
  watch({ id }: OpenProject): void {
    const look = () =>
      void this.work.projects.open(id).then((project) => this.scheduleAll(project), this.warn);
    this.openings.push(this.after(1000, look));
  }

  private scheduleAll({ store }: OpenProject): void {
    const recent: Where<'task'> = {
      status: ['open', 'done'],
      touchedAt: { from: this.work.options.now() - watchedMs },
    };
    for (const task of store.pick('task', ['number', 'status', 'touchedAt', 'pullRequest'], recent))
      this.schedule(task, 0);
  }

  /** Never rejects: a failure goes on record as the pull request's `problem`. */
  poll(number: number): Promise<void> {
    const poll: Promise<void> = Promise.resolve(this.polls.get(number))
      .then(async () => {
        this.timers.get(number)?.();
        this.timers.delete(number);
        const context = this.closed ? undefined : await this.work.projects.findTask(number);
        if (!context) return;
        await readPullRequest(this.work, context).catch((error: unknown) =>
          noteProblem(this.work, context, error),
        );
        this.schedule(context.project.store.get('task', context.task.id));
      })
      .catch(this.warn)
      .finally(() => this.polls.get(number) === poll && this.polls.delete(number));
    this.polls.set(number, poll);
    return poll;
  }

  close(): void {
    this.closed = true;
    for (const cancel of [...this.timers.values(), ...this.openings]) cancel();
    this.timers.clear();
  }

  private schedule(task: Watched | undefined, afterMs?: number): void {
    if (this.closed || !task?.pullRequest || this.timers.has(task.number)) return;
    const { options } = this.work;
    const { state, pushedAt, repository, problem, restored } = task.pullRequest;
    if (
      state !== 'open' ||
      restored ||
      task.status === 'archived' ||
      task.touchedAt < options.now() - watchedMs
    )
      return;
    const least = Math.max(leastPollMs(this.work, repository), problem ? minute : 0);
    const cancel = this.after(
      afterMs ?? Math.max(least, pollMs(options.now() - pushedAt)),
      () => void this.poll(task.number),
    );
    this.timers.set(task.number, cancel);
  }

  private after(ms: number, action: () => void): () => void {
    return this.work.options.after?.(ms, action) ?? systemClock.after(ms, action);
  }

  private readonly warn = (error: unknown): void => {
    if (!this.closed) this.work.options.log.warn(`Reading a pull request: ${messageOf(error)}`);
  };
}

export const pollerOf = perWork((work) => new Poller(work));

/** Whether an owner that is otherwise idle has to stay. */
export const keepsOwnerBusy = (work: Work) => pollerOf(work).isWatching || hasPreviews(work);

export const refreshPullRequest: Operation<'pr.refresh'> = async (work, { task, variables }) => {
  const context = await work.projects.task(task);
  if (!context.task.pullRequest) return undefined;
  tokensOf(work).renew({}, variables ?? {});
  await pollerOf(work).poll(task);
  return freshTask(context).pullRequest;
};

async function readPullRequest(work: Work, context: TaskContext): Promise<void> {
  const { pullRequest } = context.task;
  const run = currentRun(context);
  if (!pullRequest || pullRequest.state === 'merged' || !run) return;
  const forge = await forgeOf(work, pullRequest.repository);
  const { state, closedAt, head, base } = await forge.readPullRequest(pullRequest.number);
  if (state === 'merged') return closeAsMerged(work, context.task.number, closedAt);
  if (state === 'closed') {
    const closed = { state, closedAt: closedAt ?? work.options.now() };
    const isNews = pullRequest.state === 'open';
    if (isNews && record(context, closed))
      work.notices.tell(context, run, describePullRequest({ ...pullRequest, ...closed }));
    return;
  }

  const [comments, checks] = [await forge.listComments(pullRequest.number), await forge.listChecks(head)];
  const feedback = { pullRequest, run, comments, checks, now: work.options.now() };
  const read = { state, base, closedAt: undefined, checks: overall(checks) };
  const added = await context.project.contents.whileRecording(async () => {
    const found = await newFindings(context, feedback);
    const changes = [...revisedFindings(context, feedback), ...found].map((each) => put('finding', each));
    return record(context, read, changes) && found;
  });
  if (!added) return;
  const hasTurnedGreen = read.checks === 'passed' && pullRequest.checks !== 'passed';
  if (added.length > 0 || hasTurnedGreen) {
    const news = [
      describePullRequest({ ...pullRequest, ...read }),
      added.length > 0 && counted(added.length, 'finding'),
    ];
    work.notices.tell(context, run, joined(news, ' · '));
  }
}

/** Records what was read, unless the task has pushed again or lost the pull request meanwhile. Says whether it did. */
function record(context: TaskContext, read: Partial<PullRequest>, along: Change[] = []): boolean {
  const task = context.project.store.get('task', context.task.id);
  if (!task?.pullRequest || task.pullRequest.pushedAt !== context.task.pullRequest?.pushedAt) return false;
  const pullRequest = JSON.parse(
    JSON.stringify({ ...task.pullRequest, problem: undefined, ...read }),
  ) as PullRequest;
  const isSame = isDeepStrictEqual(pullRequest, task.pullRequest);
  context.project.commit(task, isSame ? along : [put('task', { ...task, pullRequest }), ...along]);
  return true;
}

function noteProblem(work: Work, context: TaskContext, error: unknown): void {
  const run = currentRun(context);
  const isNew = !context.task.pullRequest?.problem;
  // Being offline or limited passes by itself.
  if (
    record(context, { problem: messageOf(error) }) &&
    run &&
    isNew &&
    !hasCode(error, 'offline', 'rate-limited')
  )
    work.notices.tell(context, run, textOf(error));
}

/** One commit closes the task and notes the merge, so that a kill leaves both or neither. */
function closeAsMerged(work: Work, number: number, mergedAt: number | undefined): Promise<void> {
  return withTask(work, number, async (context) => {
    const { project } = context;
    const runs = runsOf(context);
    await stopRuns(work, context, runs);
    const [task, now] = [freshTask(context), work.options.now()];
    if (!task.pullRequest) return;
    const pullRequest: PullRequest = {
      ...task.pullRequest,
      state: 'merged',
      closedAt: mergedAt ?? now,
      problem: undefined,
    };
    const closed = task.status === 'open' ? ({ status: 'done', closedAt: now, touchedAt: now } as const) : {};
    project.commit(task, [put('task', { ...task, ...closed, pullRequest }), ...seenChanges(context, runs)]);

    const run = currentRun(context, runs);
    if (!run) return;
    const news = [
      msg`${describePullRequest(pullRequest)}, so the task is done.`,
      unappliedWarning({ project, task: freshTask(context) }),
      run.worktree && fs.existsSync(run.directory) && msg`You can remove its worktree.`,
    ];
    work.notices.tell(context, run, joined(news));
  });
}

function overall(checks: Check[]): PullRequest['checks'] {
  return (['failed', 'pending', 'passed'] as const).find((state) =>
    checks.some((check) => check.state === state),
  );
}
