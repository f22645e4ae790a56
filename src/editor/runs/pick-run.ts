import { l10n, window } from 'vscode';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import { dotted } from '../../model/text';
import { inertLine } from '../text/inert';
import { lineCounts, runName, runState } from '../text/wording';
import { standingIcon } from '../tree/icons';

export function attemptsOf(task: TaskSummary): RunSummary[] {
  return task.runs.filter(({ role }) => role === 'work');
}

/** Asks only when there is a choice. */
export async function pickRun(runs: RunSummary[], question: string): Promise<RunSummary | undefined> {
  if (runs.length < 2) return runs[0];
  const rows = runs.map((run) => ({
    run,
    label: dotted(l10n.t('Run {0}', run.number), runName(run)),
    iconPath: standingIcon(run.standing),
    description: dotted(runState(run), lineCounts(run), run.worktree && inertLine(run.worktree.branch)),
  }));
  return (await window.showQuickPick(rows, { placeHolder: question }))?.run;
}
