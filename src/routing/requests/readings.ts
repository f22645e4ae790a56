import type { Tag } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { is } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { addresseesIn, type Addressee } from './addressees';
import { featuresOf } from './features';
import { requests, verbsOf, type Request } from './requests';
import weights from './weights.json';

/** These end work, replace it or start a second agent. Doing one unasked costs far more than a question. */
export const drastic = new Set<string>(['done', 'stop', 'retry', 'handoff', 'rival', 'review']);

export interface Reading {
  request: Request;
  addressee: Addressee;
  probability: number;
}

/** Whether the words are for the focus's agent as they stand, or with no focus are a goal. */
export const isPlain = ({ request, addressee }: Pick<Reading, 'request' | 'addressee'>) =>
  request === 'message' && addressee.by === 'focus';

/** However the model leans, these are asked for only by a sentence that has one of their words. */
const needs: Partial<Record<Request, Tag[]>> = {
  new: ['newTask', 'newLabel', 'task', 'otherAgent'],
  status: ['pending', 'status', 'asks', 'summary', 'task', 'finished', 'failed'],
  review: ['review', 'inspect', 'aReview', 'reviewer', 'agent'],
  handoff: [
    ...verbsOf.handoff,
    'have',
    'tell',
    'work',
    'goTo',
    'instead',
    'should',
    'wish',
    'choose',
    'remark',
  ],
  diff: ['diff', 'changes', 'changed', 'whichFiles', 'activity'],
  retry: ['retry', 'try', 'rerun', 'again', 'scratch', 'fresh', 'over'],
  rival: ['alongside', 'agent', 'retry'],
  stop: ['stop'],
  redirect: ['mistake', 'message', 'correction', 'not'],
  done: ['close', 'finished'],
  remember: ['remember', 'project'],
};

export function canAsk(request: Request, { by, words }: Addressee, { marks }: Sentence): boolean {
  // "Remember to add a test" is an order.
  if (request === 'remember' && is(marks[0], 'remember') && is(marks[1], 'to')) return false;
  const needed = needs[request];
  const isSaid = !needed || marks.some((mark) => is(mark, ...needed) && !words.includes(mark));
  return (by === 'focus' || !['new', 'status', 'several', 'unclear'].includes(request)) && isSaid;
}

/** Every request about every addressee, the likeliest first, by a linear model that `scripts/train-router.ts` fits. */
export function readingsOf(sentence: Sentence, context: RoutingContext): Reading[] {
  const scored = addresseesIn(sentence, context).flatMap((addressee) => {
    const scores = scoresOf(featuresOf(sentence, addressee, context));
    return requests.flatMap((request, at) =>
      canAsk(request, addressee, sentence) ? { request, addressee, score: scores[at] ?? 0 } : [],
    );
  });
  const best = Math.max(...scored.map(({ score }) => score));
  const total = scored.reduce((sum, { score }) => sum + Math.exp(score - best), 0);
  return scored
    .map(({ score, ...reading }) => ({ ...reading, probability: Math.exp(score - best) / total }))
    .sort((a, b) => b.probability - a.probability);
}

/**
 * The weights are strings that are searched as they lie, so that loading them costs nothing. A feature's hash picks one
 * of them and a key in it. After the key, "A5C-4" is 5 units for the first request and -4 for the third. The letter
 * after the last request's is for all of them.
 */
export const weightFormat = {
  unit: 0.05,
  lineOf: (feature: number) => feature & 1023,
  keyOf: (feature: number) => ` ${(feature >>> 10).toString(36).padStart(4, '0')}`,
};

/** The weights of the features that have been met, as pairs of a request's place and its weight. */
const parsed = new Map<number, (readonly [at: number, weight: number])[]>();
const mostRemembered = 100_000;
const none: [] = [];

function weightsOf(feature: number) {
  const { unit, lineOf, keyOf } = weightFormat;
  const known = parsed.get(feature);
  if (known) return known;
  const line = weights[lineOf(feature)] ?? '';
  const key = keyOf(feature);
  const from = line.indexOf(key);
  const written = from < 0 ? '' : (line.slice(from + key.length).split(' ', 1)[0] ?? '');
  const pairs =
    written === ''
      ? none
      : Array.from(
          written.matchAll(/([A-Z])(-?\d+)/g),
          ([, letter = '', weight]) => [letter.charCodeAt(0) - 65, Number(weight) * unit] as const,
        );
  if (parsed.size > mostRemembered) parsed.clear();
  parsed.set(feature, pairs);
  return pairs;
}

function scoresOf(features: Set<number>): number[] {
  const sums = Array<number>(requests.length + 1).fill(0);
  for (const feature of features)
    for (const [at, weight] of weightsOf(feature)) sums[at] = (sums[at] ?? 0) + weight;
  return sums.map((sum) => sum + (sums.at(-1) ?? 0));
}
