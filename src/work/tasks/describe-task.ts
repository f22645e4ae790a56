import { cut, oneLine, plural } from '../../model/text';
import { paragraphs } from '../briefs/prose';
import { readNow } from '../diffs/read-now';
import { taskChanges } from '../diffs/task-changes';
import { headOf } from '../findings/describe-findings';
import { recordedAgent } from '../projects/agents';
import { runNamed, runsOf } from '../reading/runs-of';
import type { Operation } from '../work';
import { outcomesOf } from './outcomes-of';

export const describeTask: Operation<'task.describe'> = async (work, { task: number }) => {
  const held = await work.projects.task(number);
  const { project, task } = held;
  await readNow(work, held, runsOf(held));
  const files = await taskChanges(held, runNamed(held, undefined));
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
