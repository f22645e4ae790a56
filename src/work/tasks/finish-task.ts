import { stage } from '../../changes/stage';
import { paragraphs } from '../briefs/prose';
import { readNow } from '../diffs/read-now';
import { changesAnything, directoryOf } from '../diffs/steps';
import { attemptOf } from '../diffs/task-changes';
import { changePhrases } from '../phrases/change-phrases';
import type { Held } from '../projects/open-project';
import { runNamed } from '../reading/runs-of';
import { requireQuiet, withFiles } from '../rewrites/rewriting';
import { sharedPaths, supersededRuns } from '../rewrites/select-changes';
import type { Operation } from '../work';
import { outcomesOf } from './outcomes-of';

export const finishTask: Operation<'task.finish'> = (work, { task }, { caller }) =>
  withFiles(work, task, async (held) => {
    const say = changePhrases[caller.language];
    const { project } = held;
    const run = runNamed(held, undefined);
    const { directory } = attemptOf(held, run);
    requireQuiet(project, directory);
    // Other tasks' open turns too, as they say which files are shared.
    const live = project.store.find('run', { id: project.store.find('launch').map(({ runId }) => runId) });
    await readNow(
      work,
      held,
      live.filter((each) => each.directory === directory),
    );

    const { steps, elsewhere, isApplied } = attemptOf(held, run);
    // What a pull brought is in the index already, so `git` is no reason to leave a file.
    const shared = sharedPaths(held, steps, ['person', 'overlap', 'unattended']);
    const outcome = await stage({
      directory,
      files: steps.flatMap((step) => step.files),
      leave: new Map([...shared].map(([path, mark]) => [path, say.stageByHand(say.shared[mark])])),
      contents: project.contents,
      environment: await project.environment(),
    });
    const superseded = await supersededRuns(held, run);
    const warnings = [
      outcome.alsoStaged.length > 0 && say.alsoStaged(outcome.alsoStaged),
      ...superseded.map(say.superseded),
      changesAnything(elsewhere) &&
        (isApplied ? say.notAppliedSince(run.number) : say.alsoChangedIn(directoryOf(elsewhere, run))),
    ].flatMap((warning) => (warning ? [warning] : []));
    return { directory, ...outcome, superseded, warnings, commitMessage: commitMessageOf(held) };
  });

function commitMessageOf(held: Held): string {
  const outcomes = outcomesOf(held);
  const body = outcomes.length > 1 ? outcomes.map((outcome) => `- ${outcome}`).join('\n') : outcomes[0];
  return paragraphs(held.task.title, body);
}
