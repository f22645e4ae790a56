import { isInAddedDirectory } from '../../changes/added-directories';
import { stage } from '../../changes/stage';
import { msg } from '../../i18n/phrase';
import { currentGoal } from '../../model/task';
import { cut, oneLine, plural } from '../../model/text';
import { checkpointRunningTurns } from '../changes/running-turns';
import { changesAnything, directoryOf, somePaths } from '../changes/steps';
import { attemptOf, taskChanges, unappliedWarning } from '../changes/task-changes';
import { recordedAgent } from '../core/agents';
import type { TaskContext } from '../core/projects';
import { paragraphs } from '../core/prose';
import { runNamed, runsOf } from '../core/run-state';
import type { Operation } from '../core/work';
import { findingSummary } from '../findings/describe-findings';
import { commitMessageOf } from './commit-task';
import { requireNoRunningTurn, withTaskFiles } from './recorded-rewrite';
import {
  otherDirectoryWarning,
  sharedPaths,
  supersededRuns,
  supersededWarning,
  whyShared,
} from './select-changes';
import { bullets, whatWasDone } from './what-was-done';

export const finishTask: Operation<'task.finish'> = (work, { task }) =>
  withTaskFiles(work, task, async (context) => {
    const { project } = context;
    const run = runNamed(context, undefined);
    const { directory } = attemptOf(context, run);
    requireNoRunningTurn(project, directory);
    // Other tasks' open turns too, as they say which files are shared.
    const live = project.store.find('run', { id: project.store.find('launch').map(({ runId }) => runId) });
    await checkpointRunningTurns(
      work,
      context,
      live.filter((each) => each.directory === directory),
    );

    const { steps, elsewhere, isApplied } = attemptOf(context, run);
    // What a pull brought is in the index already, so `git` is no reason to leave a file.
    const shared = sharedPaths(context, steps, ['person', 'overlap', 'unattended']);
    const outcome = await stage({
      directory,
      files: steps.flatMap((step) => step.files),
      leave: new Map(
        [...shared].map(([path, mark]) => [path, msg`${whyShared[mark]}, so choose its lines by hand`]),
      ),
      contents: project.contents,
      environment: await project.environment(),
    });
    const superseded = await supersededRuns(context, run);
    const warnings = [
      outcome.alsoStaged.length > 0 &&
        msg`The commit will also hold other changes that were staged before, in ${somePaths(outcome.alsoStaged)}.`,
      ...superseded.map(supersededWarning),
      changesAnything(elsewhere) &&
        (isApplied ? unappliedWarning(context) : otherDirectoryWarning(directoryOf(elsewhere, run))),
    ].flatMap((warning) => (warning ? [warning] : []));
    return { directory, ...outcome, superseded, warnings, commitMessage: commitMessageOf(context) };
  });

/** How many files a description lists. */
const mostFiles = 50;

export const describeTask: Operation<'task.describe'> = async (work, { task: number }) => {
  const context = await work.projects.task(number);
  await checkpointRunningTurns(work, context, runsOf(context));
  return descriptionOf(context);
};

/** It is published, so it names no file outside the repository, and does not repeat what was said on the pull request. */
export async function descriptionOf(context: TaskContext): Promise<{ title: string; body: string }> {
  const { project, task } = context;
  const files = (await taskChanges(context, runNamed(context, undefined))).filter(
    (file) => !isInAddedDirectory(file),
  );
  const findings = project.store.find('finding', { taskId: task.id, origin: null });
  const reviewers = runsOf(context).flatMap(({ role, agent }) =>
    role === 'review' ? [recordedAgent(project.entry(), agent).name] : [],
  );
  const done = whatWasDone(context);
  const named = files
    .slice(0, mostFiles)
    .map(({ path, added, removed }) => `\`${oneLine(path, 200)}\` +${added} −${removed}`);
  if (files.length > mostFiles) named.push(`and ${files.length - mostFiles} more`);
  const goal = task.amendment?.forgotten ? '' : currentGoal(task).trim();
  const body = paragraphs(
    goal && `## Goal\n\n${cut(goal, 2000)}`,
    task.issue && `Closes ${task.issue.repository.owner}/${task.issue.repository.name}#${task.issue.number}`,
    done.length > 0 && `## What was done\n\n${bullets(done)}`,
    files.length > 0 && `## ${plural(files.length, 'file')} changed\n\n${bullets(named)}`,
    (reviewers.length > 0 || findings.length > 0) && '## Review',
    reviewers.length > 0 && `Reviewed by ${[...new Set(reviewers)].join(' and ')}.`,
    bullets(findings.map((finding) => `${findingSummary(finding)} (${finding.state})`)),
  );
  return { title: task.title, body };
}
