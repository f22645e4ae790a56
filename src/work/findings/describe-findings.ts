import { createHash } from 'node:crypto';
import type { Finding } from '../../model/finding';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import type { Turn } from '../../model/turn';
import type { OpenProject } from '../core/projects';

/** Marks a stored message as a request for a review, so it must not change. */
const listForm = 'one list item each, in the form `- [high] path/to/file.ts:88 what is wrong and why`';

/** What a reviewer is asked for. */
export const findingFormat =
  "Record each finding with Devam's `add_finding` tool. If you do not have that tool, end with your findings, " +
  `${listForm} (high, medium or low). Count lines in the file as it is now. If you have none, answer "No findings."`;

export function asksForReview({ preamble }: { preamble?: string }): boolean {
  return preamble?.includes(listForm) ?? false;
}

/** What the reviewer was sent before this turn, if it was asked for a review and not merely spoken to. */
export function reviewRequestOf(
  { store }: OpenProject,
  turn: Pick<Turn, 'id' | 'runId'>,
): string | undefined {
  return store.pick('message', ['preamble'], { runId: turn.runId, turnId: turn.id }).find(asksForReview)
    ?.preamble;
}

/** How a finding is named to agents, so that a reviewer can say which one still stands. */
export function findingLabel({ id }: Pick<Finding, 'id'>): string {
  return `F-${createHash('sha256').update(id).digest('hex').slice(0, 6)}`;
}

/** A finding on one line: "[high] auth.ts:88 open redirect". */
export function findingSummary(finding: Finding, length = 200): string {
  const text = oneLine(finding.text, length);
  return `${findingLocation(finding)} ${finding.origin ? `(${sourceOf(finding)}) ${JSON.stringify(text)}` : text}`.trim();
}

/** Tells an agent that a finding from the pull request is not the person's. */
export function sourceOf({ origin, author = '' }: Finding): string {
  return origin === 'check' ? 'from a check of the pull request' : `from ${author} on the pull request`;
}

export function findingLocation({ severity, path, line }: Finding): string {
  const place = path && `${oneLine(path, 300)}${line ? `:${line}` : ''}`;
  return [severity && `[${severity}]`, place].filter(Boolean).join(' ');
}

/**
 * What other agents may be told of a turn's answer. A review is told by its open findings, since its answer also holds
 * those that the person dismissed. Once the person has sent some, the rest are left out too.
 */
export function answerForAgents(project: OpenProject, run: Run, turn: Turn): string | undefined {
  if (run.role !== 'review') return turn.answer;
  const own = project.store.find('finding', { taskId: run.taskId, reviewerId: run.id });
  const madeSome = own.some(({ id }) => id.startsWith(turn.id));
  if (own.length === 0 || !(madeSome || reviewRequestOf(project, turn))) return turn.answer;
  const latest = project.store
    .find('turn', { runId: run.id })
    .findLast((each) => reviewRequestOf(project, each));
  if (own.some(({ state }) => state === 'sent') || (latest && latest.number > turn.number)) return undefined;
  const open = own.filter(({ state }) => state === 'open');
  return open.map((finding) => `- ${findingSummary(finding, 1000)}`).join('\n') || undefined;
}
