import { stage } from '../../changes/stage';
import { cut, oneLine, plural } from '../../model/text';
import { checkpointRunningTurns } from '../changes/running-turns';
import { changesAnything, directoryOf } from '../changes/steps';
import { attemptOf, standingTurns, taskChanges } from '../changes/task-changes';
import { recordedAgent } from '../core/agents';
import { changePhrases } from '../core/phrases/change-phrases';
import type { TaskContext } from '../core/projects';
import { fileList, paragraphs } from '../core/prose';
import { runNamed, runsOf } from '../core/run-state';
import type { Operation } from '../core/work';
import { findingSummary } from '../findings/describe-findings';
import { requireNoRunningTurn, withTaskFiles } from './recorded-rewrite';
import { sharedPaths, supersededRuns } from './select-changes';

export const finishTask: Operation<'task.finish'> = (work, { task }, { caller }) =>
  withTaskFiles(work, task, async (context) => {
    const say = changePhrases[caller.language];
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
      leave: new Map([...shared].map(([path, mark]) => [path, say.stageByHand(say.shared[mark])])),
      contents: project.contents,
      environment: await project.environment(),
    });
    const superseded = await supersededRuns(context, run);
    const warnings = [
      outcome.alsoStaged.length > 0 && say.alsoStaged(outcome.alsoStaged),
      ...superseded.map(say.superseded),
      changesAnything(elsewhere) &&
        (isApplied ? say.notAppliedSince(run.number) : say.alsoChangedIn(directoryOf(elsewhere, run))),
    ].flatMap((warning) => (warning ? [warning] : []));
    return { directory, ...outcome, superseded, warnings, commitMessage: commitMessageOf(context) };
  });

function commitMessageOf(context: TaskContext): string {
  const outcomes = outcomesOf(context);
  const body = outcomes.length > 1 ? outcomes.map((outcome) => `- ${outcome}`).join('\n') : outcomes[0];
  return paragraphs(context.task.title, body);
}

export const describeTask: Operation<'task.describe'> = async (work, { task: number }) => {
  const context = await work.projects.task(number);
  const { project, task } = context;
  await checkpointRunningTurns(work, context, runsOf(context));
  const files = await taskChanges(context, runNamed(context, undefined));
  const findings = project.store.find('finding', { taskId: task.id });
  const reviewers = runsOf(context).flatMap(({ role, agent }) =>
    role === 'review' ? [recordedAgent(project.entry(), agent).name] : [],
  );
  const list = (lines: string[]) => lines.map((line) => `- ${line}`).join('\n');
  const outcomes = outcomesOf(context);
  const named = files
    .slice(0, 50)
    .map(({ path, added, removed }) => `\`${oneLine(path, 200)}\` +${added} −${removed}`);
  const body = paragraphs(
    `## Goal\n\n${cut(task.goal.trim(), 2000)}`,
    outcomes.length > 0 && `## What was done\n\n${list(outcomes)}`,
    files.length > 0 && `## ${plural(files.length, 'file')} changed\n\n${list(named)}`,
    (reviewers.length > 0 || findings.length > 0) && '## Review',
    reviewers.length > 0 && `Reviewed by ${[...new Set(reviewers)].join(' and ')}.`,
    list(findings.map((finding) => `${findingSummary(finding)} (${finding.state})`)),
  );
  return { title: task.title, body };
};

/** What was done, a line for each turn that the task's changes come from: the opening of its answer. */
function outcomesOf(context: TaskContext): string[] {
  const lines = standingTurns(context, runNamed(context, undefined))
    .slice(-8)
    .map(({ step: { runId, turn }, paths, isWhole }) => {
      // The answer of a turn that was partly reverted would claim work that is gone.
      if (!isWhole)
        return `Changed ${fileList(
          paths.map((path) => ({ path })),
          5,
        )}.`;
      const answer = context.project.store.first('turn', { runId, number: turn })?.answer ?? '';
      return oneLine(answer.trim().split(/\n\s*\n/, 1)[0] ?? '', 300);
    });
  return [...new Set(lines)].filter(Boolean);
}
