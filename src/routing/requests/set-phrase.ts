import type { RoutedIntent } from '../decision';
import type { Target } from '../finder/find-tasks';
import type { Tag } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { addresseesIn } from './addressees';
import type { Plan } from './choose';

/** "Tell it to open a pull request", "should we?" and "once that is green" ask nothing of Devam just now. */
export const saysOnly = (marks: Mark[], ...tags: Tag[]) =>
  marks.every(
    (mark) =>
      is(mark, ...tags) || (isGlue(mark) && !is(mark, 'have', 'tell', 'wondering', 'whenDone', 'against')),
  );

/** The task of a sentence that holds nothing but its name and words with these tags. */
export function taskOfPhrase(
  sentence: Sentence,
  context: RoutingContext,
  ...tags: Tag[]
): (Target & { isNamed: boolean }) | undefined {
  const { marks } = sentence;
  const addressee = addresseesIn(sentence, context).find(
    ({ by, words }) =>
      by !== 'author' &&
      !has(words, ...tags) &&
      saysOnly(
        marks.filter((mark) => !words.includes(mark)),
        ...tags,
        'task',
        'thing',
        'pointer',
      ),
  );
  if (!addressee) return undefined;
  const { by, words, target } = addressee;
  const isCalledTask = has(marks, 'task');
  // In "run the checks in ci", no task is named.
  const isLoose =
    !target.match ||
    target.match.inTitle < target.match.sought ||
    words.every((mark) => is(mark, 'generic', 'common'));
  if (by === 'name' && isLoose && !isCalledTask && !has(marks, 'thing')) return undefined;
  return { ...target, isNamed: by !== 'focus' || isCalledTask };
}

export function askWhich(
  { because, candidates }: Target & { task?: undefined },
  intended: RoutedIntent,
): Plan {
  return { steps: [{ action: 'ask', because, candidates, intended }], probability: 1 };
}
