import type { Context } from '../context';
import { has, is, isGlue } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { outcomeOf, type Outcome } from './outcome';
import { topicIn } from './topic';

const mostOtherWords = 3;

/** A few unknown words whose object is another task are worth a question, and not the current agent's time. */
export function readMention(sentence: Sentence, context: Context): Outcome | undefined {
  const { focus } = context;
  const topic = topicIn(sentence.marks, sentence, context);
  if (focus === undefined || !topic?.target.match?.inTitle || topic.target.task === focus) return undefined;
  const others = [...topic.before, ...topic.after];
  const isExample = has(others, 'likeness', 'not', 'literal') || ['of', 'from'].includes(topic.noun.form);
  const isObject =
    sentence.language.head === 'last' || !topic.after[0] || is(topic.after[0], 'break', 'filler');
  if (isExample || !isObject || others.filter((mark) => !isGlue(mark)).length > mostOtherWords)
    return undefined;
  const candidates = [...new Set([...topic.target.candidates.slice(0, 4), focus])];
  return outcomeOf(
    { action: 'continue', instruction: sentence.text },
    { because: 'several-tasks', candidates },
    'names a task',
  );
}
