import { DevamError } from '../../model/errors';
import { put } from '../../store/change';
import { authorOf, runNamed, runsOf } from '../reading/runs-of';
import { findingRecords } from '../reading/task-record';
import { spreadNews } from '../sessions/catch-up';
import { checkNotes } from '../tasks/check-text';
import { seenChanges } from '../tasks/mark-seen';
import type { Operation } from '../work';
import { locate } from './anchored';
import { repeatedByTool } from './findings-of-turn';
import { labelPattern } from './read-remark';

export const listFindings: Operation<'findings.list'> = async (work, { task }) =>
  findingRecords(await work.projects.task(task));

/** The person's own remark is ticked already: they wrote it to be sent. */
export const addFinding: Operation<'findings.add'> = async (work, input) => {
  const { id, path, line, anchor, severity, text } = input;
  if (!text.trim()) throw new DevamError('bad-input', 'The comment is empty. Say what should change.');
  checkNotes(text);
  const held = await work.projects.task(input.task);
  const { project, task } = held;
  if (project.store.get('finding', id)) return;

  const reviewer = input.by === undefined ? undefined : runNamed(held, input.by);
  const run = authorOf(held, runNamed(held, input.run ?? input.by));
  const createdAt = work.setting.now();
  const remark = locate(held, run, { path, line, anchor, severity, text }, createdAt);
  const label = labelPattern.exec(`${input.repeats ?? ''} ${text}`)?.[0];
  const isOwnReview = reviewer?.role === 'review' && reviewer.directory === run.directory;
  const known = isOwnReview ? repeatedByTool(held, reviewer, { ...remark, label }, createdAt) : undefined;
  const owners = { id, taskId: task.id, runId: run.id, reviewerId: reviewer?.id };
  const finding = known ?? { ...remark, ...owners, state: 'open', ticked: !reviewer, createdAt };
  project.commit(task, [put('finding', finding)]);
};

/** Whoever goes through a reviewer's findings has seen its review. */
export const markFindings: Operation<'findings.mark'> = async (
  work,
  { task, findings: id, state, ticked },
) => {
  const held = await work.projects.task(task);
  const findings = held.project.store.find('finding', { taskId: held.task.id, id });
  if (findings.length < new Set(id).size)
    throw new DevamError('not-found', `Task #${task} has no such finding.`);
  const marked = findings.map((finding) => {
    const next = state ?? finding.state;
    return put('finding', { ...finding, state: next, ticked: next === 'open' && (ticked ?? finding.ticked) });
  });
  const reviewers = runsOf(held).filter((run) => findings.some(({ reviewerId }) => reviewerId === run.id));
  held.project.commit(held.task, [...marked, ...seenChanges(held, reviewers)]);
  // A live author already holds the review as news, for its next prompt.
  if (state) await spreadNews(work, held.project, held.task.id);
};
