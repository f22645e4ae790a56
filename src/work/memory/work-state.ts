import { firstAndLastVersions } from '../../changes/combine';
import { sameVersion } from '../../changes/file-changes';
import type { WorkState } from '../../contract/operations/memory';
import { closingQuestion } from '../../memory/replies';
import { oneLine } from '../../model/text';
import { taskSteps } from '../changes/task-changes';
import type { TaskContext } from '../core/projects';
import { currentRun, lastCheckIn, readRun, runsOf } from '../core/run-state';
import { findingSummary } from '../findings/describe-findings';
import type { Memory } from './lines';

const most = { files: 25, findings: 8 };

export function workStateOf(context: TaskContext, { lines, scrub }: Memory): WorkState {
  const { store } = context.project;
  const files = changedPaths(context);
  const run = currentRun(context);
  const checked = run && lastCheckIn(runsOf(context), run);
  const state = run && readRun(store, run);
  const lastTurn = store.get('turn', state?.lastTurn?.id ?? '');
  const ending = state?.session?.ending;
  const failure = ending?.reason === 'failed' ? ending.detail : lastTurn?.failure?.message;
  const steps = lines.find(({ kind }) => kind === 'steps')?.steps ?? [];
  const step = steps.find((each) => each.state === 'doing') ?? steps.find((each) => each.state === 'todo');
  const findings = store.find(
    'finding',
    { taskId: context.task.id, state: ['open', 'sent'] },
    { limit: most.findings },
  );
  return {
    files: files.slice(0, most.files),
    fileCount: files.length,
    findings: findings.map((finding) => findingSummary(finding)),
    checkIsStale: (checked && !checked.checkedFiles) || undefined,
    failure: failure && oneLine(failure, 400),
    next: oneLine(step?.text ?? closingQuestion(scrub(lastTurn?.answer ?? '')), 400) || undefined,
  };
}

/** The files among the task's changes, and those that turns outside Devam are known to have edited. */
function changedPaths(context: TaskContext): string[] {
  const { first, last } = firstAndLastVersions(taskSteps(context).flatMap(({ files }) => files));
  const standing = [...first].flatMap(([path, before]) => (sameVersion(before, last.get(path)) ? [] : path));
  const { store } = context.project;
  const runId = store.pick('run', ['id'], { taskId: context.task.id, origin: 'outside' }).map(({ id }) => id);
  const outside = store.find('file', { runId }).filter(({ before, after }) => !before && !after);
  return [...new Set([...standing, ...outside.map(({ path }) => path)])];
}
