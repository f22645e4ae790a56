import { stage } from '../../changes/stage';
import { cut, oneLine, plural } from '../../model/text';
import { paragraphs } from '../briefs/prose';
import { readNow } from '../diffs/read-now';
import { combined, directorySteps } from '../diffs/steps';
import { headOf } from '../findings/send-findings';
import { recordedAgent } from '../projects/agents';
import type { Held } from '../projects/open-project';
import { runNamed, runsOf } from '../reading/runs-of';
import { requireQuiet } from '../rewrites/require-quiet';
import type { Operation } from '../work';
import { withTask } from './with-task';

/** Work that was applied from a worktree is staged where it was applied. */
export const finishTask: Operation<'task.finish'> = (work, { task }) =>
  withTask(work, task, async (held) => {
    const { project } = held;
    const run = runNamed(held, undefined);
    await readNow(work, held, [run]);
    const applied = project.store
      .find('revert', { taskId: held.task.id, runId: run.id })
      .filter(({ appliedTo, undoneAt }) => appliedTo !== undefined && undoneAt === undefined);
    const directory = applied[0]?.appliedTo ?? run.directory;
    requireQuiet(project, directory);
    const there = runsOf(held).find((each) => each.directory === directory);
    const steps = [
      ...(there ? directorySteps(held, there) : []),
      ...applied.map(({ files, createdAt }) => ({ files, startedAt: createdAt })),
    ];
    const files = steps.sort((a, b) => a.startedAt - b.startedAt).flatMap((step) => step.files);
    const outcome = await stage({
      directory,
      files,
      contents: project.contents,
      environment: await project.environment(),
    });
    return { directory, ...outcome, commitMessage: commitMessageOf(held) };
  });

export const describeTask: Operation<'task.describe'> = async (work, { task: number }) => {
  const held = await work.projects.task(number);
  const { project, task } = held;
  const files = await combined(held, directorySteps(held, runNamed(held, undefined)));
  const findings = project.store.find('finding', { taskId: task.id });
  const reviewers = runsOf(held).flatMap(({ role, agent }) =>
    role === 'review' ? [recordedAgent(project.entry(), agent).name] : [],
  );
  const list = (lines: string[]) => lines.map((line) => `- ${line}`).join('\n');
  const outcomes = outcomesOf(held);
  const named = files
    .slice(0, 50)
    .map(({ path, added, removed }) => `\`${oneLine(path, 200)}\` +${added} −${removed}`);
  const body = paragraphs(
    `## Goal\n\n${cut(task.goal.trim(), 2000)}`,
    outcomes.length > 0 && `## What was done\n\n${list(outcomes)}`,
    files.length > 0 && `## ${plural(files.length, 'file')} changed\n\n${list(named)}`,
    (reviewers.length > 0 || findings.length > 0) && '## Review',
    reviewers.length > 0 && `Reviewed by ${[...new Set(reviewers)].join(' and ')}.`,
    list(findings.map((finding) => `${headOf(finding)} (${finding.state})`)),
  );
  return { title: task.title, body };
};

function commitMessageOf(held: Held): string {
  const outcomes = outcomesOf(held);
  const body = outcomes.length > 1 ? outcomes.map((outcome) => `- ${outcome}`).join('\n') : outcomes[0];
  return paragraphs(held.task.title, body);
}

/** What the agents said of each turn that changed files in the current attempt: the opening of each answer. */
function outcomesOf(held: Held): string[] {
  const openings = directorySteps(held, runNamed(held, undefined))
    .filter(({ turn, files }) => turn !== undefined && files.length > 0)
    .slice(-8)
    .flatMap(({ runId, turn }) => held.project.store.first('turn', { runId, number: turn })?.answer ?? [])
    .map((answer) => oneLine(answer.trim().split(/\n\s*\n/, 1)[0] ?? '', 300));
  return [...new Set(openings)].filter(Boolean);
}
