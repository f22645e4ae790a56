import { stage } from '../../changes/stage';
import { paragraphs } from '../briefs/prose';
import { readNow } from '../diffs/read-now';
import { directorySteps, standingApplies } from '../diffs/steps';
import type { Held } from '../projects/open-project';
import { runNamed, runsOf } from '../reading/runs-of';
import { requireQuiet } from '../rewrites/require-quiet';
import { sharedPaths } from '../rewrites/shared-paths';
import type { Operation } from '../work';
import { outcomesOf } from './outcomes-of';
import { withTask } from './with-task';

/** What a pull brought is in the index already, so `git` is no reason to leave a file. */
const whyLeft = {
  person: 'was saved by you during a turn, so choose its lines by hand',
  overlap: 'was changed while another task worked here, so choose its lines by hand',
  unattended: 'may hold edits made after its session was lost, so choose its lines by hand',
};

/** Work that was applied from a worktree is staged where it was applied. */
export const finishTask: Operation<'task.finish'> = (work, { task }) =>
  withTask(work, task, async (held) => {
    const { project } = held;
    const run = runNamed(held, undefined);
    const applied = standingApplies(held, run);
    const directory = applied[0]?.appliedTo ?? run.directory;
    requireQuiet(project, directory);
    // Other tasks' open turns too, as they say which files are shared.
    const live = project.store.find('run', { id: project.store.find('launch').map(({ runId }) => runId) });
    await readNow(
      work,
      held,
      live.filter((each) => each.directory === directory),
    );

    const there = runsOf(held).find((each) => each.directory === directory);
    const own = there ? directorySteps(held, there) : [];
    const steps = [...own, ...applied.map(({ files, createdAt }) => ({ files, startedAt: createdAt }))];
    const shared = sharedPaths(held, own, ['person', 'overlap', 'unattended']);
    const outcome = await stage({
      directory,
      files: steps.sort((a, b) => a.startedAt - b.startedAt).flatMap((step) => step.files),
      leave: new Map([...shared].map(([path, mark]) => [path, whyLeft[mark]])),
      contents: project.contents,
      environment: await project.environment(),
    });
    return { directory, ...outcome, commitMessage: commitMessageOf(held) };
  });

function commitMessageOf(held: Held): string {
  const outcomes = outcomesOf(held);
  const body = outcomes.length > 1 ? outcomes.map((outcome) => `- ${outcome}`).join('\n') : outcomes[0];
  return paragraphs(held.task.title, body);
}
