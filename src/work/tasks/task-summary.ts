import fs from 'node:fs';
import { byUrgency } from '../../contract/overview';
import { recorded } from '../../i18n/phrase';
import { IssueSummary, PullRequestSummary } from '../../model/forge';
import type { Run } from '../../model/run';
import { previewOf } from '../changes/preview';
import { taskTotals } from '../changes/totals';
import { recordedAgent } from '../core/agents';
import { needOf, openFindings } from '../core/need';
import type { OpenProject, TaskContext } from '../core/projects';
import {
  checkMarkOf,
  currentGauges,
  currentRun,
  detailOf,
  isWatched,
  readRun,
  runsOf,
  type RunState,
} from '../core/run-state';
import type { Operation } from '../core/work';
import { StartGate } from './waiting';

export const readSummary: Operation<'task.summary'> = async (work, { task }) =>
  summariseTask(await work.projects.task(task));

/** A `TaskSummary` whose sentences are still to be translated. */
export function summariseTask(context: TaskContext, gate = new StartGate(context.project)) {
  const { project, task } = context;
  const { number, title, status, createdAt, touchedAt } = task;
  const runs = runsOf(context);
  const states = runs.map((run) => readRun(project.store, run));
  const needs = status === 'open' ? states.flatMap((state) => needOf(project.store, state) ?? []) : [];
  const current = currentRun(context, runs);
  const summaries = states.map((state) => summariseRun(project, state, runs));
  return {
    number,
    title,
    status,
    project: { id: project.id, name: project.entry().name },
    createdAt,
    touchedAt,
    need: needs.sort(byUrgency)[0],
    currentRun: current?.number,
    changes: taskTotals(current, runs),
    issue: IssueSummary.optional().parse(task.issue),
    pullRequest: PullRequestSummary.optional().parse(task.pullRequest),
    addDirs: task.addDirs,
    untilGreen: task.untilGreen,
    check: summaries.find((run) => run.number === current?.number)?.check,
    waiting: status === 'open' && (runs.length === 0 || task.repeats) ? gate.describe(task) : undefined,
    runs: summaries,
  };
}

function summariseRun(project: OpenProject, state: RunState, siblings: Run[]) {
  const { run, launch, lastTurn, standing, since, queued } = state;
  const { number, agent, role, directory, worktree, createdAt, follows, totals } = run;
  const { name: agentName, conversation } = recordedAgent(project.entry(), agent);
  const needsLogIn = state.session?.ending?.logIn ?? lastTurn?.failure?.kind === 'log-in';
  const followed = siblings.find(({ id }) => id === follows?.runId);
  return {
    number,
    agent,
    agentName,
    conversation,
    logIn: (conversation && standing === 'failed' && needsLogIn) || undefined,
    role,
    options: run.options,
    gauges: currentGauges(run, Date.now()),
    resumesAt: run.resumesAt,
    check: checkMarkOf(state, siblings),
    directory,
    worktree,
    preview: previewOf(directory),
    worktreeRemoved: worktree && !fs.existsSync(directory) ? (true as const) : undefined,
    applied: worktree && isApplied(project, run, siblings) ? (true as const) : undefined,
    follows: follows && followed && { relation: follows.relation, run: followed.number },
    outside: isWatched(state) ? ('watched' as const) : run.origin && ('imported' as const),
    createdAt,
    standing,
    since,
    detail: detailOf(state),
    launch: launch?.id,
    turnCount: lastTurn?.number ?? 0,
    fileCount: totals?.files ?? 0,
    added: totals?.added ?? 0,
    removed: totals?.removed ?? 0,
    queued,
    held: project.store.count('message', { runId: run.id, state: 'held' }),
    unconfirmed: launch ? recentlyUnconfirmed(project, run) : 0,
    findings: openFindings(project.store, state),
    missing: launch?.missing.map(recorded) ?? [],
  };
}

function isApplied({ store }: OpenProject, { taskId, directory }: Run, siblings: Run[]): boolean {
  const runId = siblings.flatMap((run) => (run.directory === directory ? run.id : []));
  return store
    .pick('revert', ['appliedTo'], { taskId, runId, undoneAt: null })
    .some(({ appliedTo }) => appliedTo);
}

function recentlyUnconfirmed({ store }: OpenProject, run: Run): number {
  const where = { runId: run.id, state: ['delivered' as const, 'unconfirmed' as const] };
  const latest = store.pick('message', ['state'], where, { order: '-inserted', limit: 20 });
  const delivered = latest.findIndex(({ state }) => state === 'delivered');
  return delivered < 0 ? latest.length : delivered;
}
