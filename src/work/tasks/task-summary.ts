import fs from 'node:fs';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import type { Language } from '../../i18n/languages';
import type { Run } from '../../model/run';
import { taskTotals } from '../changes/totals';
import { recordedAgent } from '../core/agents';
import { byUrgency, needOf, openFindings } from '../core/need';
import type { OpenProject, TaskContext } from '../core/projects';
import { currentRun, detailOf, isWatched, readRun, runsOf, type RunState } from '../core/run-state';
import type { Operation } from '../core/work';

export const readSummary: Operation<'task.summary'> = async (work, { task }, { caller }) =>
  summariseTask(await work.projects.task(task), caller.language);

export function summariseTask(context: TaskContext, language: Language = 'en'): TaskSummary {
  const { project, task } = context;
  const { number, title, status, createdAt, touchedAt } = task;
  const runs = runsOf(context);
  const states = runs.map((run) => readRun(project.store, run));
  const needs =
    status === 'open' ? states.flatMap((state) => needOf(project.store, state, language) ?? []) : [];
  const current = currentRun(context, runs);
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
    runs: states.map((state) => summariseRun(project, state, runs, language)),
  };
}

function summariseRun(
  project: OpenProject,
  state: RunState,
  siblings: Run[],
  language: Language,
): RunSummary {
  const { run, launch, lastTurn, standing, since, queued } = state;
  const { number, agent, role, directory, worktree, createdAt, follows, totals } = run;
  const followed = siblings.find(({ id }) => id === follows?.runId);
  return {
    number,
    agent,
    agentName: recordedAgent(project.entry(), agent).name,
    role,
    directory,
    worktree,
    worktreeRemoved: worktree && !fs.existsSync(directory) ? true : undefined,
    applied: worktree && isApplied(project, run, siblings) ? true : undefined,
    follows: follows && followed && { relation: follows.relation, run: followed.number },
    outside: isWatched(state) ? 'watched' : run.origin && 'imported',
    createdAt,
    standing,
    since,
    detail: detailOf(state, language),
    launch: launch?.id,
    turnCount: lastTurn?.number ?? 0,
    fileCount: totals?.files ?? 0,
    added: totals?.added ?? 0,
    removed: totals?.removed ?? 0,
    queued,
    held: project.store.count('message', { runId: run.id, state: 'held' }),
    unconfirmed: launch ? recentlyUnconfirmed(project, run) : 0,
    findings: role === 'review' ? openFindings(project.store, state) : 0,
    missing: launch?.missing ?? [],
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
