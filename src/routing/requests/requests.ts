import { tags, type Tag } from '../languages/language';
import { is, isGlue, type Mark } from '../words/mark';

/**
 * What a sentence can be, with the words by which each request is made. A `message` is for an agent: the focus's, or that
 * of a task that it names. `several` is a list of steps, and `unclear` needs a question.
 */
export const verbsOf = {
  new: ['newTask', 'newLabel', 'notYet', 'otherAgent', 'create', 'start'],
  status: ['pending', 'everyone', 'status', 'asks', 'speaker'],
  several: [],
  unclear: [],
  message: ['resume', 'goTo', 'start'],
  review: ['review', 'inspect', 'aReview', 'reviewer'],
  handoff: ['give', 'takeOver', 'resume', 'use', 'try'],
  retry: ['retry', 'try', 'rerun', 'again', 'run', 'failed'],
  rival: ['alongside', 'try', 'retry', 'run', 'start', 'work'],
  recall: ['status', 'summary', 'show', 'asks', 'activity', 'why', 'failed', 'finished', 'whileAway'],
  diff: ['diff', 'changes', 'show', 'asks', 'changed'],
  stop: ['stop'],
  done: ['close', 'mark', 'finished'],
  remember: ['remember', 'project'],
  redirect: ['mistake', 'message', 'correction', 'not', 'give', 'speaker'],
} satisfies Record<string, Tag[]>;

export type Request = keyof typeof verbsOf;
export const requests = Object.keys(verbsOf) as Request[];

const details = tags(
  'agent theAgent otherAgent task thing pointer here latest previous period fresh same scratch instead option',
);

/** Whether a word says no more than the request does: its verb, its agent, its task. */
export function isExplained(
  mark: Mark,
  { request, addressee }: { request: Request; addressee: { words: Mark[] } },
): boolean {
  if (isGlue(mark) || addressee.words.includes(mark) || is(mark, ...verbsOf[request])) return true;
  for (const tag of mark.tags) if (details.has(tag)) return true;
  return false;
}
