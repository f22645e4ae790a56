import type { RunOptions } from '../../model/run';
import type { Interpretation } from '../decision';
import { lastWorkRun } from '../finder/rank';
import type { RoutingContext } from '../task-index';
import { endsClause, has, wordsIn } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { unsure, type Plan } from './choose';
import { restOf } from './labels';
import { askWhich, taskOfPhrase } from './set-phrase';

/** Each of these agents has only its own maker's models. */
const makers = Object.entries({
  claude: /^(?:opus|sonnet|haiku|claude)/,
  codex: /^(?:gpt|o\d)/,
  gemini: /^gemini/,
  qwen: /^qwen/,
});

/** "Switch to opus", "use sonnet for the billing task", "go into plan mode and design the schema". */
export function changeOfOptions(whole: Sentence, context: RoutingContext): Plan | undefined {
  const last = whole.marks.findLastIndex((mark) => mark.options);
  if (last < 0) return undefined;
  const end = whole.marks.findIndex((mark, at) => at > last && endsClause(mark));
  const [marks, tail] = end < 0 ? [whole.marks, []] : [whole.marks.slice(0, end), whole.marks.slice(end)];
  const chosen = marks.filter((mark) => mark.options);
  const verbs = ['choose', 'use', 'resume'] as const;
  // A bare "opus" may answer the agent's question.
  if (!has(marks, ...verbs) && !chosen.some(({ text }) => /\bmod/.test(text))) return undefined;
  const target = taskOfPhrase({ ...whole, marks }, context, ...verbs, 'option', 'setting', 'instead');
  const card = context.tasks.cards.get(target?.task ?? NaN);
  if (!target || (card?.runs.length === 0 && has(marks, 'resume'))) return undefined;

  const options = chosen.reduce<RunOptions>((all, mark) => ({ ...all, ...mark.options }), {});
  const intended = { action: 'configure', options } as const;
  const instruction = wordsIn(tail).length > 0 ? restOf(tail, whole) : undefined;
  if (target.task === undefined)
    return instruction || target.because === 'no-task' ? undefined : askWhich(target, intended);

  const { task } = target;
  const { model, mode } = options;
  const steps: Plan['steps'] = [{ ...intended, task }];
  if (instruction || has(marks, 'resume')) steps.push({ action: 'continue', task, instruction });
  const maker = makers.find(([, names]) => names.test(model ?? ''))?.[0];
  const isOthers = maker !== undefined && maker !== (lastWorkRun(card)?.agent ?? maker);
  // The program that the agent writes may have models and modes of its own.
  const isSubject = [model?.split(/\W/)[0], model && 'llm', mode && 'mode'].some(
    (word) => word && word !== maker && context.tasks.holders(word).has(task),
  );
  const isRemark = instruction !== undefined && !has(tail.slice(0, 2), 'and');
  if (instruction && (isOthers || isSubject || (isRemark && !mode))) return undefined;
  const handoff: Interpretation = { action: 'handoff', task, agent: maker, options };
  if (isOthers) return unsure([[handoff], steps], context);
  // No guess lets an agent do more unasked.
  const widens = mode === 'edits' || mode === 'auto';
  return isSubject || widens ? unsure([steps], context) : { steps, probability: 1 };
}
