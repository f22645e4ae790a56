import { oneLine } from '../../model/text';
import { fileList } from '../briefs/prose';
import { standingTurns } from '../diffs/task-changes';
import type { Held } from '../projects/open-project';
import { runNamed } from '../reading/runs-of';

/** What was done, a line for each turn that the task's changes come from: the opening of its answer. */
export function outcomesOf(held: Held): string[] {
  const lines = standingTurns(held, runNamed(held, undefined))
    .slice(-8)
    .map(({ step: { runId, turn }, paths, isWhole }) => {
      // The answer of a turn that was partly reverted would claim work that is gone.
      if (!isWhole)
        return `Changed ${fileList(
          paths.map((path) => ({ path })),
          5,
        )}.`;
      const answer = held.project.store.first('turn', { runId, number: turn })?.answer ?? '';
      return oneLine(answer.trim().split(/\n\s*\n/, 1)[0] ?? '', 300);
    });
  return [...new Set(lines)].filter(Boolean);
}
