import type { Context } from '../context';
import { rank } from '../finder/rank';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import type { Request } from './request';
import { topicIn } from './topic';

const longestSentence = 18;
const mostStrays = 3;

/**
 * A short sentence with its few unknown words turned into filler, since no list of phrases is complete.
 * An unknown word in the verb's place is an order for the agent, and stays.
 */
export function withoutStrayWords(sentence: Sentence, context: Context): Sentence | undefined {
  const { marks, language } = sentence;
  if (marks.length > longestSentence || has(marks, 'literal', 'condition', 'not', 'widget')) return undefined;
  const topic = topicIn(marks, sentence, context);
  const isOutsideName = (mark: Mark) => !topic || topic.before.includes(mark) || topic.after.includes(mark);
  const isInVerbsPlace = (at: number) => {
    const outwards = language.head === 'first' ? marks.slice(0, at).reverse() : marks.slice(at + 1);
    const neighbour = outwards.find((mark) => endsClause(mark) || !isGlue(mark));
    return !neighbour || endsClause(neighbour);
  };
  const strays = marks.filter(
    (mark, at) =>
      mark.tags.size === 0 &&
      isOutsideName(mark) &&
      !isInVerbsPlace(at) &&
      !is(marks[at - 1], 'article', 'agent'),
  );
  if (strays.length === 0 || strays.length > mostStrays) return undefined;
  // A word of some task's title may be the very thing that the request is about.
  const words = strays.map((mark) => mark.text).join(' ');
  if (
    rank(words, context, language).some(
      ({ card, inTitle }) => inTitle > 0 && card.number !== context.focus && !topic,
    )
  )
    return undefined;
  return {
    ...sentence,
    marks: marks.map((mark) => (strays.includes(mark) ? { ...mark, tags: new Set(['filler']) } : mark)),
  };
}

/** So plainly Devam's business that a few words more cannot have made it the agent's. */
export function isUnmistakable({ pattern, doer, mention, marks, target }: Request): boolean {
  const [verb] = pattern.needs;
  if (
    pattern.action === 'retry' &&
    marks.some((mark) => is(mark, 'fresh', 'same') && mark.text.includes(' '))
  )
    return true;
  if (pattern.needs.includes('activity')) return verb === 'asks' && !!mention.period;
  if (verb === 'give') return !!doer && (mention.pick === 'pointer' || mention.noun === 'task');
  if (verb === 'inspect') return !!doer?.isSubject;
  const isNamed = mention.noun === 'task' && target.match !== undefined;
  return (
    (!!doer || isNamed) &&
    (verb === 'takeOver' || verb === 'resume' || verb === 'review' || pattern.action === 'retry')
  );
}
