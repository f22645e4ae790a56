import { oneLine } from '../../model/text';
import { directorySteps } from '../diffs/steps';
import type { Held } from '../projects/open-project';
import { runNamed } from '../reading/runs-of';

/** What the agents said of each turn that changed files in the current attempt: the opening of each answer. */
export function outcomesOf(held: Held): string[] {
  const openings = directorySteps(held, runNamed(held, undefined))
    .filter(({ turn, files }) => turn !== undefined && files.length > 0)
    .slice(-8)
    .flatMap(({ runId, turn }) => held.project.store.first('turn', { runId, number: turn })?.answer ?? [])
    .map((answer) => oneLine(answer.trim().split(/\n\s*\n/, 1)[0] ?? '', 300));
  return [...new Set(openings)].filter(Boolean);
}
