import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import { checkpointRunningTurns } from '../changes/running-turns';
import { checkMessage } from '../core/check-text';
import type { TaskContext } from '../core/projects';
import { paragraphs } from '../core/prose';
import { authorOf, currentRun, runNamed, runsOf } from '../core/run-state';
import { followRedirects } from '../core/task-state';
import type { Operation } from '../core/work';
import { asksForReview, findingFormat } from '../findings/describe-findings';
import { describeChanges, findingsToCheck } from '../findings/review-request';
import { sendTo } from '../runs/continue-run';

/** Asks a reviewer, in its own conversation, about what changed since it last reviewed. */
export const reviewAgain: Operation<'findings.recheck'> = async (
  work,
  { id, task, run: number, text = '' },
  connection,
) => {
  if (text) checkMessage(text);
  const context = followRedirects(await work.projects.task(task));
  const reviewer =
    number === undefined
      ? (previousReviewer(context) ?? runsOf(context).findLast(({ role }) => role === 'review'))
      : runNamed(context, number);
  if (reviewer?.role !== 'review')
    throw new DevamError('not-found', msg`#${task} has no such review. Start one first.`);

  const author = authorOf(context, reviewer);
  await checkpointRunningTurns(work, context, runsOf(context));
  const requests = context.project.store.find('message', { runId: reviewer.id }).filter(asksForReview);
  const answered = requests.findLast((request) => progressOf(context, request) === 'completed');
  const changes = await describeChanges(context, author, answered?.sentAt);
  const preamble = paragraphs(
    'Review again, as the work is now.',
    answered ? '## What changed since your last review' : '## The changes',
    changes,
    await findingsToCheck(context, author, reviewer),
    `${findingFormat}${text && ' Also, from me:'}`,
  );

  // Asking for the very review that is under way, as after a lost reply, is asking once.
  const underWay = requests.find(
    (request) =>
      ['queued', 'running'].includes(progressOf(context, request)) &&
      request.text === text &&
      request.preamble?.includes(`\n\n${changes}\n\n`),
  );
  const words = underWay ?? { id, text, preamble, route: 'a second look' };
  return sendTo(work, context, { run: reviewer.number, words }, connection);
};

/** The latest reviewer of an attempt (the current one, unless `run` names another), by `agent` if that is given. */
export function previousReviewer(context: TaskContext, agent?: string, run?: number): Run | undefined {
  const author = run === undefined ? currentRun(context) : runNamed(context, run);
  return runsOf(context).findLast(
    (each) =>
      each.role === 'review' && each.directory === author?.directory && (agent ?? each.agent) === each.agent,
  );
}

/** The state of the turn that took a message, or else of the message itself. */
function progressOf({ project }: TaskContext, { turnId, state }: Message): string {
  return project.store.get('turn', turnId ?? '')?.state ?? state;
}
