import type { Interpretation } from '../decision';
import type { RoutingContext } from '../task-index';
import { clausesOf, has, is, wordsIn } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { addresseesIn } from './addressees';
import { interpret } from './interpret';
import { drastic, isPlain, readingsOf, type Reading } from './readings';
import { isExplained, verbsOf } from './requests';
import { vetoOf } from './veto';

/** What some words ask for, in order, and how likely that is. */
export interface Plan {
  steps: [Interpretation, ...Interpretation[]];
  probability: number;
  reading?: Reading;
}

type Interpreted = Reading & { step?: Interpretation };

/** How likely a reading must be to be acted on without a question. On unseen sentences the model is surer than it should be. */
export const sureEnough = { drastic: 0.85, other: 0.6 };

/** Requests to Devam are short, so long words that are likeliest for the agent get no question. */
export const isLong = ({ marks }: Sentence) => marks.length > 20;

/** The readings worth a thought, best first. Those that come to the same thing count as one. */
export function likeliest(sentence: Sentence, context: RoutingContext): Interpreted[] {
  const merged = new Map<string, Interpreted>();
  for (const reading of readingsOf(sentence, context).filter(({ probability }) => probability > 0.001)) {
    const step = interpret({ ...reading, sentence, context });
    // "Start #5 with qwen, high effort" holds no words for the agent.
    const isStart = step?.action === 'continue' && context.tasks.cards.get(step.task)?.runs.length === 0;
    const asStart = { ...reading, request: 'message' } as const;
    if (isStart && !isPlain(reading) && sentence.marks.every((mark) => isExplained(mark, asStart)))
      step.instruction = undefined;
    const key = step ? `${step.action} ${step.task}` : reading.request;
    const same = merged.get(key);
    if (same) same.probability += reading.probability;
    else merged.set(key, { ...reading, step });
  }
  return [...merged.values()].sort((a, b) => b.probability - a.probability);
}

/** The best reading if it is a clear winner that nothing vetoes, and else a question. */
export function choose(readings: Interpreted[], sentence: Sentence, context: RoutingContext): Plan {
  const options = readings.slice(0, 3).flatMap(({ step }) => (step && step.action !== 'ask' ? [[step]] : []));
  const [best] = readings;
  const isNegated = (reading: Interpreted) =>
    !isPlain(reading) && vetoOf({ ...reading, sentence, context }) === 'negated';
  const requested = readings.find((reading) => reading.step && !isPlain(reading));
  const mayBeAgents = best && context.focus !== undefined && (isPlain(best) || !best.step);
  if (mayBeAgents && requested && isNegated(requested)) return asMessage(sentence, context);
  if (!best?.step) return unsure(options, context);
  const { step } = best;
  if (step.action === 'continue' && step.task !== context.focus && isDoneToTask(best, sentence))
    return unsure([[{ ...step, instruction: sentence.text }]], context);
  // A part of the name that fits several tasks does not speak against the whole, which fits one.
  const isPart = ({ request, step, addressee: { by, words } }: Interpreted) =>
    request === 'message' &&
    by === 'name' &&
    step?.action === 'ask' &&
    words.every((mark) => best.addressee.words.includes(mark));
  const probability = readings
    .filter((other) => other === best || (best.request === 'message' && isPart(other)))
    .reduce((sum, each) => sum + each.probability, 0);
  const passesAll = step.action === 'continue' && step.instruction === sentence.text;
  const veto = isPlain(best) || passesAll ? undefined : vetoOf({ ...best, sentence, context });
  if (veto === 'negated')
    return context.focus === undefined ? unsure([], context) : asMessage(sentence, context);

  // "Retry the routing task but …" leaves nothing to guess, whatever follows.
  const [opening = []] = clausesOf(sentence.marks);
  const isSpeltOut =
    (has(opening, 'task') || sentence.marks.every((mark) => isExplained(mark, best))) &&
    has(opening, ...verbsOf[best.request]) &&
    opening.every((mark) => isExplained(mark, best));
  const isRisky = drastic.has(step.action) && !context.isStep;
  const bar = isSpeltOut ? 0.5 : sureEnough[isRisky ? 'drastic' : 'other'];
  const isClear = isPlain(best)
    ? isLong(sentence) || (probability >= bar && !readings.some((other) => opensWithTitle(other, sentence)))
    : (probability >= bar && !isOnlyMentioned(best, sentence, context)) || step.action === 'ask';
  return !veto && isClear ? { steps: [step], probability, reading: best } : unsure(options, context);
}

/** "Delete the search task", "defer #10": one verb with a task for its object, which is no request that Devam knows. */
function isDoneToTask({ addressee }: Reading, { marks, language }: Sentence): boolean {
  const words = wordsIn(marks);
  const verb = language.head === 'last' ? words.at(-1) : words[0];
  if (!verb || (verb.tags.size > 0 && !is(verb, 'order'))) return false;
  const takesObject =
    language.head === 'last'
      ? words.at(-2)?.form === 'object'
      : is(marks[marks.indexOf(verb) + 1], 'article', 'task', 'taskNumber');
  const object = words.filter((mark) => mark !== verb);
  return (
    takesObject &&
    has(object, 'task', 'taskNumber') &&
    object.every((mark) => is(mark, 'task') || addressee.words.includes(mark))
  );
}

/** "The live blog drops updates" is as often for that task as for the focus, whatever the model makes of it. */
function opensWithTitle({ addressee, step, probability }: Interpreted, { marks }: Sentence): boolean {
  const { words, evidence } = addressee;
  const isForeign = evidence.includes('strong true') && evidence.includes('focus holds 0');
  return isForeign && step?.action === 'continue' && words[0] === wordsIn(marks)[0] && probability >= 0.1;
}

/** "Docket numbers should be a column here too" speaks of the work at hand. */
function isOnlyMentioned(
  { request, addressee }: Reading,
  { marks }: Sentence,
  { focus }: RoutingContext,
): boolean {
  const isElsewhere = request === 'message' && focus !== undefined && addressee.target.task !== focus;
  return (
    isElsewhere && has(marks, 'here') && !has(marks, 'task', 'thing', 'taskNumber', 'tell', 'resume', 'goTo')
  );
}

/** The words as they stand, for the focus or as a new task. */
export function asMessage(sentence: Sentence, context: RoutingContext): Plan {
  const reading = {
    request: 'message',
    addressee: addresseesIn(sentence, context)[0],
    probability: 1,
  } as const;
  const step = interpret({ ...reading, sentence, context });
  return step ? { steps: [step], probability: 1, reading } : unsure([], context);
}

export function unsure(options: Interpretation[][], { focus }: RoutingContext): Plan {
  const candidates = [...options.map(([first]) => first?.task), focus].filter((task) => task !== undefined);
  return { steps: [{ action: 'ask', because: 'unsure', options, candidates }], probability: 0 };
}
