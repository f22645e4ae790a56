import type { Intent, Reading } from '../decision';
import type { Target } from '../finder/resolve';
import type { Mark } from '../words/mark';

export interface Outcome {
  reading: Reading;
  candidates: number[];
  why: string;
  /** The text after the request, which may hold another. */
  rest?: string;
  /** The word that asks for it, by which the guard finds the request's clause. */
  verb?: Mark;
}

/** What the words may ask for, and of which tasks, when that is too unsure to act on. */
export interface Doubt {
  intended: Intent;
  candidates: number[];
}

/** An intent with its task, or the question that would supply one. */
export function outcomeOf(intent: Intent, target: Target, why: string): Outcome {
  const { candidates } = target;
  if (target.task !== undefined) return { reading: { ...intent, task: target.task }, candidates, why };
  return {
    reading: { action: 'ask', because: target.because, intended: intent },
    candidates,
    why: whyAsk[target.because],
  };
}

const whyAsk = {
  'several-tasks': 'several tasks fit these words',
  'no-such-task': 'no task fits these words',
  'no-task': 'there is no current task',
};
