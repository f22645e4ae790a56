import { isStopWord, piecesOf, type RoutingContext } from '../task-index';
import { is } from '../words/mark';
import { markUp } from '../words/mark-up';
import { lookUp } from './look-up';

/** A word that more of the project's titles have than this says little about any of them. */
const mostTitles = 5;

/**
 * The tasks of one project whose title is plainly about the same thing as `text`, best first. They must share two
 * uncommon words, and those must be at least half of the title's own, or else three.
 */
export function tasksOnSameSubject(text: string, context: RoutingContext): number[] {
  const { tasks, projectId } = context;
  const { words, language } = subjectOf(text, context);
  const shared = new Map<number, number>();
  for (const word of words) {
    const titles = [...lookUp(word, tasks, language)].filter(
      ([number, hit]) => hit.inTitle && !hit.isFaint && tasks.projectOf(number) === projectId,
    );
    if (titles.length > mostTitles) continue;
    for (const [number] of titles) shared.set(number, (shared.get(number) ?? 0) + 1);
  }
  const ownWords = (number: number) => subjectOf(tasks.cards.get(number)?.title ?? '', context).words.length;
  return [...shared]
    .filter(([number, count]) => count >= 3 || (count === 2 && ownWords(number) <= 4))
    .sort(([a, countOfA], [b, countOfB]) => countOfB - countOfA || b - a)
    .map(([number]) => number);
}

/** The words that the lexicon does not know, which leaves out "add", "fix", "test", "page" and their like. */
function subjectOf(text: string, context: RoutingContext) {
  const { marks, language } = markUp(text, context);
  const pieces = marks.flatMap((mark) =>
    mark.tags.size === 0 ||
    is(mark, 'common') ||
    (is(mark, 'statement', 'condition', 'wish') && language.tagByEnding?.(mark.text))
      ? piecesOf(text.slice(mark.start, mark.end))
      : [],
  );
  return { words: [...new Set(pieces)].filter((word) => word.length > 2 && !isStopWord(word)), language };
}
