import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import { diffSection } from '../briefs/preambles';
import { paragraphs } from '../briefs/prose';
import { readNow } from '../diffs/read-now';
import { combined, directorySteps } from '../diffs/steps';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed, runsOf } from '../reading/runs-of';
import { sendTo } from '../runs/continue-run';
import { checkMessage } from '../tasks/check-text';
import type { Operation } from '../work';
import { findingFormat } from './parse-findings';
import { headOf } from './send-findings';

/** Asks a reviewer, in its own conversation, about what changed since it last reviewed. */
export const reviewAgain: Operation<'findings.recheck'> = async (
  work,
  { id, task, run: number, text = '' },
  visitor,
) => {
  if (text) checkMessage(text);
  const held = await work.projects.task(task);
  const { store } = held.project;
  const reviewer =
    number === undefined
      ? (waitingReviewer(held) ?? runsOf(held).findLast(({ role }) => role === 'review'))
      : runNamed(held, number);
  if (reviewer?.role !== 'review')
    throw new DevamError('not-found', `#${task} has no such review. Start one first.`);

  const author = authorOf(held, reviewer);
  await readNow(work, held, [author]);
  const requests = store.find('message', { runId: reviewer.id, state: 'delivered' });
  const since = requests.findLast(({ preamble }) => preamble?.includes(findingFormat))?.sentAt ?? 0;
  const files = await combined(
    held,
    directorySteps(held, author).filter(({ endedAt = Infinity }) => endedAt > since),
  );
  const sent = store.find('finding', { taskId: held.task.id, reviewerId: reviewer.id, state: 'sent' });

  const preamble = paragraphs(
    'Review again: the work has moved on since your last review.',
    sent.length > 0 &&
      `These findings went to the author:\n${sent.map((finding) => `- ${headOf(finding)}`).join('\n')}`,
    await diffSection(held, '## What changed since', files),
    `List again whatever still stands, with anything new. ${findingFormat}${text && ' Also, from me:'}`,
  );
  return sendTo(
    work,
    held,
    { run: reviewer.number, words: { id, text, preamble, route: 'a second look' } },
    visitor,
  );
};

/** The reviewer whose findings went to the author and have not been checked since. */
export function waitingReviewer(held: Held, agent?: string): Run | undefined {
  const sent = held.project.store.pick('finding', ['reviewerId'], { taskId: held.task.id, state: 'sent' });
  return runsOf(held).findLast(
    (run) =>
      sent.some(({ reviewerId }) => reviewerId === run.id) && (agent === undefined || agent === run.agent),
  );
}
