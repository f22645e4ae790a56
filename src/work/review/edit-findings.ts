import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { put } from '../../store/change';
import { checkNotes } from '../core/check-text';
import { authorOf, runNamed, runsOf } from '../core/run-state';
import { seenChanges } from '../core/task-state';
import type { Operation } from '../core/work';
import { anchorRemark, findingRecords } from '../findings/anchors';
import { labelPattern } from '../findings/parse-remark';
import { repeatedByTool } from '../findings/record-findings';
import { spreadNews } from '../runs/sync-keeper';

export const listFindings: Operation<'findings.list'> = async (work, { task }) =>
  findingRecords(await work.projects.task(task));

/** The person's own remark is ticked already: they wrote it to be sent. */
export const addFinding: Operation<'findings.add'> = async (work, input) => {
  const { id, path, line, anchor, severity, text } = input;
  if (!text.trim()) throw new DevamError('bad-input', msg`The comment is empty. Say what should change.`);
  checkNotes(text);
  const context = await work.projects.task(input.task);
  const { project, task } = context;
  if (project.store.get('finding', id)) return;

  const reviewer = input.by === undefined ? undefined : runNamed(context, input.by);
  const run = authorOf(context, runNamed(context, input.run ?? input.by));
  const createdAt = work.options.now();
  const remark = anchorRemark(context, run, { path, line, anchor, severity, text }, createdAt);
  const label = labelPattern.exec(`${input.repeats ?? ''} ${text}`)?.[0];
  const isOwnReview = reviewer?.role === 'review' && reviewer.directory === run.directory;
  const known = isOwnReview ? repeatedByTool(context, reviewer, { ...remark, label }, createdAt) : undefined;
  const owners = { id, taskId: task.id, runId: run.id, reviewerId: reviewer?.id };
  const finding = known ?? { ...remark, ...owners, state: 'open', ticked: !reviewer, createdAt };
  project.commit(task, [put('finding', finding)]);
};

/** Whoever goes through a reviewer's findings has seen its review. */
export const markFindings: Operation<'findings.mark'> = async (
  work,
  { task, findings: id, state, ticked },
) => {
  const context = await work.projects.task(task);
  const findings = context.project.store.find('finding', { taskId: context.task.id, id });
  if (findings.length < new Set(id).size)
    throw new DevamError('not-found', msg`Task #${task} has no such finding.`);
  const marked = findings.map((finding) => {
    const next = state ?? finding.state;
    return put('finding', { ...finding, state: next, ticked: next === 'open' && (ticked ?? finding.ticked) });
  });
  const reviewers = runsOf(context).filter((run) => findings.some(({ reviewerId }) => reviewerId === run.id));
  context.project.commit(context.task, [...marked, ...seenChanges(context, reviewers)]);
  // A live author already holds the review as news, for its next prompt.
  if (state) await spreadNews(work, context.project, context.task.id);
};
