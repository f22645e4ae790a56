import { DevamError } from '../../model/errors';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import { paragraphs } from '../briefs/prose';
import { readNow } from '../diffs/read-now';
import type { Held } from '../projects/open-project';
import { authorOf, currentRun, runNamed, runsOf } from '../reading/runs-of';
import { sendTo } from '../runs/continue-run';
import { checkMessage } from '../tasks/check-text';
import { leadsTo } from '../tidy/leads-to';
import type { Operation } from '../work';
import { asksForReview, findingFormat } from './describe-findings';
import { describeChanges, findingsToCheck } from './review-request';

/** Asks a reviewer, in its own conversation, about what changed since it last reviewed. */
export const reviewAgain: Operation<'findings.recheck'> = async (
  work,
  { id, task, run: number, text = '' },
  visitor,
) => {
  if (text) checkMessage(text);
  const held = leadsTo(await work.projects.task(task));
  const reviewer =
    number === undefined
      ? (waitingReviewer(held) ?? runsOf(held).findLast(({ role }) => role === 'review'))
      : runNamed(held, number);
  if (reviewer?.role !== 'review')
    throw new DevamError('not-found', `#${task} has no such review. Start one first.`);

  const author = authorOf(held, reviewer);
  await readNow(work, held, runsOf(held));
  const requests = held.project.store.find('message', { runId: reviewer.id }).filter(asksForReview);
  const answered = requests.findLast((request) => progressOf(held, request) === 'completed');
  const changes = await describeChanges(held, author, answered?.sentAt);
  const preamble = paragraphs(
    'Review again, as the work is now.',
    answered ? '## What changed since your last review' : '## The changes',
    changes,
    await findingsToCheck(held, author, reviewer),
    `${findingFormat}${text && ' Also, from me:'}`,
  );

  // Asking for the very review that is under way, as after a lost reply, is asking once.
  const underWay = requests.find(
    (request) =>
      ['queued', 'running'].includes(progressOf(held, request)) &&
      request.text === text &&
      request.preamble?.includes(`\n\n${changes}\n\n`),
  );
  const words = underWay ?? { id, text, preamble, route: 'a second look' };
  return sendTo(work, held, { run: reviewer.number, words }, visitor);
};

/** The latest reviewer of an attempt (the current one, unless `run` names another), by `agent` if that is given. */
export function waitingReviewer(held: Held, agent?: string, run?: number): Run | undefined {
  const author = run === undefined ? currentRun(held) : runNamed(held, run);
  return runsOf(held).findLast(
    (each) =>
      each.role === 'review' && each.directory === author?.directory && (agent ?? each.agent) === each.agent,
  );
}

/** The state of the turn that took a message, or else of the message itself. */
function progressOf({ project }: Held, { turnId, state }: Message): string {
  return project.store.get('turn', turnId ?? '')?.state ?? state;
}
