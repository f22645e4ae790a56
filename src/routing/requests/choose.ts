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
  /** The likeliest request leaves out words that ask for something else. */
  isOneStep?: boolean;
}

type Interpreted = Reading & { step?: Interpretation };

/** How likely a reading must be to be acted on without a question. */
export const sureEnough = { drastic: 0.75, other: 0.6 };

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
  // "Gemini'ye devret" is all verb and agent, which leaves nothing unclear.
  const whole = readings.find(
    (reading) =>
      reading.request === 'handoff' &&
      has(sentence.marks, 'give', 'takeOver') &&
      wordsIn(sentence.marks).every((mark) => is(mark, 'agent', 'give', 'takeOver')) &&
      !sentence.text.includes('?'),
  );
  const best = whole && whole.probability > 0.2 ? { ...whole, probability: 1 } : readings[0];
  const isNegated = (reading: Interpreted) =>
    !isPlain(reading) && vetoOf({ ...reading, sentence, context }) === 'negated';
  const requested = readings.find((reading) => reading.step && !isPlain(reading));
  const mayBeAgents = best && context.focus !== undefined && (isPlain(best) || !best.step);
  if (mayBeAgents && requested && isNegated(requested)) return asMessage(sentence, context);
  if (!best?.step) return unsure(options, context);
  const { step, probability } = best;
  const passesAll = step.action === 'continue' && step.instruction === sentence.text;
  const veto = isPlain(best) || passesAll ? undefined : vetoOf({ ...best, sentence, context });
  if (veto === 'negated')
    return context.focus === undefined ? unsure([], context) : asMessage(sentence, context);

  // "Retry the routing task but …" leaves nothing to guess, whatever follows.
  const [opening = []] = clausesOf(sentence.marks);
  const isSpeltOut =
    has(opening, 'task') &&
    has(opening, ...verbsOf[best.request]) &&
    opening.every((mark) => isExplained(mark, best));
  const isRisky = drastic.has(step.action) && !context.isStep;
  const bar =
    isPlain(best) && isLong(sentence) ? 0 : isSpeltOut ? 0.5 : sureEnough[isRisky ? 'drastic' : 'other'];
  return !veto && (probability >= bar || step.action === 'ask')
    ? { steps: [step], probability, reading: best }
    : { ...unsure(options, context), isOneStep: veto === 'steps' };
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
