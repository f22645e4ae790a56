/**
 * Fits the router's model, and writes src/routing/requests/weights.json: `npm run train-router`. It learns from the
 * model-labelled cases in test/unit/routing/cases and from the sentence frames beside them, never from `held-out`.
 * The same data gives the same weights.
 */
import fs from 'node:fs';
import path from 'node:path';
import { addresseesIn } from '../src/routing/requests/addressees';
import { featuresOf } from '../src/routing/requests/features';
import { interpret } from '../src/routing/requests/interpret';
import { canAsk, requests, weightUnit } from '../src/routing/requests/readings';
import { labelOf } from '../src/routing/route';
import { markUp, type Sentence } from '../src/routing/words/mark-up';
import { random, trainingCases, type TrainingCase } from './training-cases';

const epochs = 8;
const rate = 0.12;
/** The share of features that each step of training does not see, so that no reading rests on one word. */
const dropout = 0.25;
/** A feature of fewer sentences than this is more likely an accident than a rule. */
const leastSeen = 5;
const smallestWeight = 0.1;
const columns = requests.length + 1;

/** For each addressee of a sentence: its features, and for each request whether it is impossible, wrong or right. */
type Example = { features: Int32Array; verdicts: (boolean | undefined)[] }[];

const ids = new Map<string, number>();
const seen: number[] = [];

function exampleOf(sentence: Sentence, { context, isRight }: TrainingCase): Example {
  const example = addresseesIn(sentence, context).map((addressee) => ({
    features: Int32Array.from(
      featuresOf(sentence, addressee, context),
      (feature) => ids.get(feature) ?? ids.set(feature, ids.size).size - 1,
    ),
    verdicts: requests.map((request) =>
      canAsk(request, addressee, sentence)
        ? isRight(request, addressee, () => interpret({ request, addressee, sentence, context }))
        : undefined,
    ),
  }));
  for (const id of new Set(example.flatMap(({ features }) => [...features]))) seen[id] = (seen[id] ?? 0) + 1;
  return example;
}

/** A label before a colon is read alone, so it is learnt alone too. */
function examplesOf(each: TrainingCase): Example[] {
  const sentence = markUp(each.text, each.context);
  const label = each.isLabelRight && labelOf(sentence, each.context);
  const examples = [
    exampleOf(sentence, each),
    ...(label ? [exampleOf(label, { ...each, isRight: each.isLabelRight ?? each.isRight })] : []),
  ];
  return examples.filter((example) => example.some(({ verdicts }) => verdicts.includes(true)));
}

/** Raises the summed probability of the right readings, by AdaGrad. */
function fit(examples: Example[]): Float32Array {
  const weights = new Float32Array(ids.size * columns);
  const squares = new Float32Array(ids.size * columns).fill(0.05);
  for (let step = 0; step < epochs * examples.length; step++) {
    const example = examples[Math.floor(random() * examples.length)] ?? [];
    const salt = Math.floor(random() * 2 ** 30);
    const isKept = (id: number) =>
      (seen[id] ?? 0) >= leastSeen && (Math.imul(id ^ salt, 2654435761) >>> 16) / 65536 >= dropout;
    const rows = example.map(({ features, verdicts }) => {
      const kept = features.filter(isKept);
      const sums = new Float64Array(columns);
      for (const id of kept)
        for (let at = 0; at < columns; at++) sums[at] = (sums[at] ?? 0) + (weights[id * columns + at] ?? 0);
      const odds = verdicts.map((verdict, at) =>
        verdict === undefined ? 0 : Math.exp((sums[at] ?? 0) + (sums[columns - 1] ?? 0)),
      );
      return { kept, odds, rightOdds: odds.map((each, at) => (verdicts[at] ? each : 0)) };
    });
    const [all, right] = [
      sum(rows.flatMap(({ odds }) => odds)),
      sum(rows.flatMap(({ rightOdds }) => rightOdds)),
    ];
    for (const { kept, odds, rightOdds } of rows) {
      const slopes = odds.map((each, at) => (rightOdds[at] ?? 0) / right - each / all);
      for (const [at, slope] of [...slopes, sum(slopes)].entries()) {
        if (Math.abs(slope) < 0.01) continue;
        for (const id of kept) {
          const cell = id * columns + at;
          squares[cell] = (squares[cell] ?? 0) + slope * slope;
          weights[cell] = (weights[cell] ?? 0) + (rate * slope) / Math.sqrt(squares[cell] ?? 1);
        }
      }
    }
  }
  return weights.map((weight) => weight * (1 - dropout / 2));
}

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

const examples = trainingCases().flatMap(examplesOf);
const weights = fit(examples);
const written = [...ids].flatMap(([feature, id]) => {
  const own = [...weights.subarray(id * columns, (id + 1) * columns)];
  const text = own
    .map((weight, at) =>
      Math.abs(weight) < smallestWeight
        ? ''
        : String.fromCharCode(97 + at) + String(Math.round(weight / weightUnit)),
    )
    .join('');
  return text ? [[feature, text] as const] : [];
});
const json = JSON.stringify(Object.fromEntries(written.sort(([a], [b]) => (a < b ? -1 : 1))), undefined, 2);
fs.writeFileSync(path.resolve('src/routing/requests/weights.json'), `${json}\n`);
console.log(`${examples.length} examples, ${written.length} features, ${Math.round(json.length / 1024)} KB.`);
