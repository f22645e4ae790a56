import type { Tag } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { is } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { addresseesIn, type Addressee } from './addressees';
import { featuresOf } from './features';
import weights from './weights.json';

/** What a sentence can be. A `message` is plain words for an agent; `several` is a list of steps; `unclear` needs a question. */
export const requests = [
  'message',
  'new',
  'status',
  'several',
  'unclear',
  'continue',
  'review',
  'handoff',
  'retry',
  'rival',
  'recall',
  'diff',
  'stop',
  'done',
  'remember',
  'redirect',
] as const;
export type Request = (typeof requests)[number];

/** The first few are about no task. */
const firstAboutTask = requests.indexOf('continue');

export interface Reading {
  request: Request;
  addressee: Addressee;
  probability: number;
}

/** However the model leans, these are asked for only by a sentence that has one of their words. */
const needs: Partial<Record<Request, Tag[]>> = {
  new: ['newTask', 'newLabel', 'task', 'otherAgent', 'notYet'],
  review: ['review', 'inspect', 'aReview', 'reviewer', 'agent'],
  retry: ['retry', 'try', 'rerun', 'again', 'scratch', 'fresh', 'over'],
  rival: ['alongside', 'agent', 'retry'],
  stop: ['stop'],
  done: ['close', 'finished'],
  remember: ['remember', 'project'],
};

export function canAsk(request: Request, { by, words }: Addressee, { marks }: Sentence): boolean {
  const needed = needs[request];
  const isSaid = !needed || marks.some((mark) => is(mark, ...needed) && !words.includes(mark));
  return (by === 'focus' || requests.indexOf(request) >= firstAboutTask) && isSaid;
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

/** A feature's weights are written "a12c-4": 0.6 for the first request, -0.2 for the third. The letter after the last is for all. */
export const weightUnit = 0.05;

function scoresOf(features: Set<string>): number[] {
  const sums = Array<number>(requests.length + 1).fill(0);
  for (const feature of features) {
    const written = Object.hasOwn(weights, feature) ? (weights as Record<string, string>)[feature] : '';
    for (const [, letter = '', weight] of written?.matchAll(/([a-z])(-?\d+)/g) ?? []) {
      const at = letter.charCodeAt(0) - 97;
      sums[at] = (sums[at] ?? 0) + Number(weight) * weightUnit;
    }
  }
  return sums.map((sum) => sum + (sums.at(-1) ?? 0));
}
