import type { checkOperations } from '../../contract/operations/checks';
import { groupBy } from '../../model/group-by';
import { totalUsage } from '../../model/turn';
import { taskTotals } from '../changes/totals';
import { projectAt } from '../core/find-project';
import {
  agentNameOf,
  checkMarkOf,
  currentRun,
  lastCheckIn,
  readRun,
  runNamed,
  runsOf,
} from '../core/run-state';
import { followRedirects } from '../core/task-state';
import type { HandlerTable, Operation } from '../core/work';
import { checkNow } from './run-check';
import { noticeStaleChecks } from './stale';
import { suggestionsFor } from './suggest';

const readCheck: Operation<'check.read'> = async (work, { task, run }) => {
  const context = followRedirects(await work.projects.task(task));
  const runs = runsOf(context);
  return runs.length > 0 ? lastCheckIn(runs, runNamed(context, run))?.check : undefined;
};

const suggestCheck: Operation<'check.suggest'> = async (work, { directory }) => {
  const { entry, checkout } = await projectAt(work, directory);
  return { command: entry.settings.check, suggestions: suggestionsFor(checkout) };
};

const compareAttempts: Operation<'task.compare'> = async (work, { task }) => {
  const context = followRedirects(await work.projects.task(task));
  const { store } = context.project;
  await noticeStaleChecks(context.project, [context.task.id]);
  const runs = runsOf(context);
  const current = currentRun(context, runs);
  const workers = runs.filter(({ role }) => role === 'work');
  return [...groupBy(workers, ({ directory }) => directory).values()].flatMap((attempt) => {
    const run = currentRun(context, attempt);
    if (!run) return [];
    const runId = attempt.map(({ id }) => id);
    const turns = store.pick('turn', ['usage'], { runId });
    const state = readRun(store, run);
    return {
      run: run.number,
      current: run.id === current?.id,
      agentName: agentNameOf(context, run),
      options: run.options,
      standing: state.standing,
      check: checkMarkOf(state, runs),
      findings: store.count('finding', { taskId: run.taskId, runId, state: ['open', 'sent'] }),
      turnCount: turns.length,
      ...(taskTotals(run, runs) ?? { fileCount: 0, added: 0, removed: 0 }),
      usage: totalUsage(turns),
    };
  });
};

export const checkHandlers: HandlerTable<typeof checkOperations> = {
  'check.run': checkNow,
  'check.read': readCheck,
  'check.suggest': suggestCheck,
  'task.compare': compareAttempts,
};
