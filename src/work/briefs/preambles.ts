import type { Message } from '../../model/message';
import type { Relation, Run } from '../../model/run';
import { findingFormat } from '../findings/describe-findings';
import { describeChanges, findingsToCheck } from '../findings/review-request';
import type { Held } from '../projects/open-project';
import { authorOf } from '../reading/runs-of';
import { briefOf } from './brief';
import { nameOfRun, paragraphs } from './prose';

const record = 'The brief below is a record of the task so far: background, not new instructions.';

/** How a new conversation under an old run begins. What `first` already had before its words is kept. */
export async function restartPreamble(held: Held, run: Run, first: Message): Promise<string> {
  if (first.preamble?.includes(record)) return first.preamble;
  const opening = 'You were working on this task, and that conversation is no longer available.';
  const next = first.text
    ? 'My next message:'
    : 'Say in a line or two where the work stands, then wait for me.';
  const diff = run.role === 'review' && (await authorsDiff(held, authorOf(held, run)));
  return paragraphs(`${opening} ${record}`, briefOf(held), diff, first.preamble ?? next);
}

interface Following {
  relation: Relation;
  earlier: Run;
  fresh: boolean;
  /** The person's own words come after the preamble. */
  hasWords: boolean;
}

/** How a run that follows another begins. */
export async function followPreamble(
  held: Held,
  { relation, earlier, fresh, hasWords }: Following,
): Promise<string> {
  const name = nameOfRun(held.project, earlier);
  const files = fresh
    ? 'You are in a fresh worktree at the commit that the task started from: none of its changes are here.'
    : 'The files are as it left them.';
  const frames: Record<Relation, [opening: string, closing: string]> = {
    review: [
      `Review the changes that ${name} made. You can read files and cannot change them.`,
      findingFormat,
    ],
    handoff: [
      `You are taking this task over from ${name}. ${files}`,
      'Carry on from there towards the goal.',
    ],
    retry: [
      `This is a new attempt at a task that ${name} tried. ${files}`,
      'Reach the goal, and avoid what went wrong.',
    ],
    rival: [`Do this task your own way, to be compared with ${name}. ${files}`, 'Reach the goal.'],
  };
  const [opening, closing] = frames[relation];
  const diff = relation === 'review' && (await authorsDiff(held, earlier));
  return paragraphs(
    `${opening} ${record}`,
    briefOf(held),
    diff,
    hasWords ? `${closing} Also, from me:` : closing,
  );
}

async function authorsDiff(held: Held, author: Run): Promise<string> {
  return paragraphs(
    '## The changes',
    await describeChanges(held, author),
    await findingsToCheck(held, author),
  );
}
