import { msg } from '../../i18n/phrase';
import { resolve } from '../finder/find-tasks';
import type { RoutingContext } from '../task-index';
import { has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { outcomeOf, restOf, type RouteOutcome } from './outcome';
import { topicIn } from './topic';

/** In marks: "note on the csv export task for later". */
const longestLabel = 12;

/**
 * "Remember: …", "unutma: …", "remember for the whole project …". The words before the line must be only a label, and
 * must end in a colon or say where the line belongs. "Remember to add a test" is an instruction.
 */
export function readRemember(sentence: Sentence, context: RoutingContext): RouteOutcome | undefined {
  const { marks, language } = sentence;
  const start = marks.slice(0, longestLabel);
  if (!has(start, 'remember')) return undefined;
  const isLabelWord = (mark: Mark) => isGlue(mark) || is(mark, 'remember', 'project', 'pointer', 'task');
  const other = marks.findIndex((mark) => !isLabelWord(mark));
  const ends = [
    start.findIndex((mark) => is(mark, 'break') && mark.text.startsWith(':')),
    start.findIndex((mark) => is(mark, 'break')),
    start.findLastIndex((mark, at) => (other < 0 || at < other) && is(mark, 'remember', 'project', 'task')) +
      1,
  ];

  for (const end of ends.filter((each) => each > 0)) {
    const [label, line] = [marks.slice(0, end), marks.slice(end)];
    const topic = topicIn(
      label.filter((mark) => !is(mark, 'remember')),
      sentence,
      context,
    );
    const words = topic ? [...topic.before, ...topic.after] : label;
    const instruction = restOf(line, sentence);
    if (!has(label, 'remember') || !words.every(isLabelWord) || !instruction) continue;

    const isLabelled = line[0]?.text.startsWith(':') === true;
    const hasScope = topic !== undefined || has(label, 'project', 'task');
    const first = line.find((mark) => !is(mark, 'break'));
    const isInfinitive = language.head === 'first' && is(first, 'to');
    if (!isLabelled && (isInfinitive || (!hasScope && !is(label.at(-1), 'rememberThat')))) continue;

    const intent = {
      action: 'remember',
      instruction,
      ...(has(label, 'project') && { scope: 'project' as const }),
    } as const;
    const why = msg`asks to remember something`;
    const target = topic?.target ?? resolve({}, 'certain', context, language);
    // "Remember that the form is slow" may be a remark for now, and "…. Now add the tests" is an instruction.
    const goesOn = line.some((mark, at) => at > 0 && is(mark, 'break') && is(line[at + 1], 'then'));
    if ((goesOn || (!isLabelled && !hasScope)) && target)
      return {
        reading: { action: 'ask', because: 'unsure', intended: intent },
        candidates: target.candidates,
        why,
      };
    if (intent.scope && !topic) return { reading: intent, candidates: [], why };
    return target && outcomeOf(intent, target, why);
  }
  return undefined;
}
