import type { Mark } from '../../model/file-change';
import type { Step } from '../diffs/steps';
import type { Held } from '../projects/open-project';

/** The files in which these steps' edits cannot be told from someone else's, each with the first of `marks` that says so. */
export function sharedPaths<Some extends Mark>(held: Held, steps: Step[], marks: Some[]): Map<string, Some> {
  const own = new Set(steps.map(({ runId }) => runId));
  const shared = new Map<string, Some>();
  for (const step of steps) {
    for (const file of step.files) {
      const mark = marks.find(
        (each) => file.marks.includes(each) && (each !== 'overlap' || isClaimed(held, file.path, step, own)),
      );
      if (mark) shared.set(file.path, mark);
    }
  }
  return shared;
}

/** Whether a run apart from `own` has the file among its changes too, and was at work during the step. */
function isClaimed({ project: { store } }: Held, path: string, step: Step, own: Set<string>): boolean {
  const turnIds = store
    .pick('file', ['runId', 'turnId', 'marks'], { path })
    .flatMap(({ runId, turnId, marks }) => (!own.has(runId) && marks.includes('overlap') ? turnId : []));
  return store
    .pick('turn', ['startedAt', 'endedAt', 'active'], { id: turnIds })
    .flatMap(({ startedAt, endedAt = Infinity, active }) => active ?? [{ from: startedAt, to: endedAt }])
    .some(({ from, to }) => from <= (step.endedAt ?? Infinity) && to >= step.startedAt);
}
