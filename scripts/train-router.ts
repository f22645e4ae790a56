/**
 * Fits the router's model, and writes src/routing/requests/weights.json: `npm run train-router`. It learns from the
 * model-labelled cases in test/unit/routing/cases and from the sentences made of them, never from `held-out`.
 * The same data gives the same weights.
 */
import fs from 'node:fs';
import path from 'node:path';
import { addresseesIn } from '../src/routing/requests/addressees';
import { featuresOf } from '../src/routing/requests/features';
import { interpret } from '../src/routing/requests/interpret';
import { canAsk, drastic, weightFormat } from '../src/routing/requests/readings';
import { requests } from '../src/routing/requests/requests';
import { labelOf } from '../src/routing/requests/labels';
import { markUp, type Sentence } from '../src/routing/words/mark-up';
import { random, trainingCases, type TrainingCase } from './training-cases';

/** The mean of several short fits depends less on the order of the examples than one long fit does. */
const [fits, epochs] = [4, 6];
const rate = 0.3;
/** The share of features that each step of training does not see, so that no reading rests on one word. */
const dropout = 0.3;
/** A wrong reading that would end or replace work must lose by this much more than any other. */
const margin = 0.8;
/** A feature of fewer sentences than this is more likely an accident than a rule. */
const leastSeen = 4;
const smallestWeight = 0.07;
const columns = requests.length + 1;

/** For each addressee of a sentence: its features, and for each request whether it is impossible, wrong or right. */
type Example = { features: Int32Array; verdicts: (boolean | undefined)[] }[];

const rows = new Map<number, number>();
const seen: number[] = [];

function exampleOf(sentence: Sentence, { context }: TrainingCase, isRight: TrainingCase['isRight']): Example {
  const example = addresseesIn(sentence, context).map((addressee) => ({
    features: Int32Array.from(
      featuresOf(sentence, addressee, context),
      (feature) => rows.get(feature) ?? rows.set(feature, rows.size).size - 1,
    ),
    verdicts: requests.map((request) =>
      canAsk(request, addressee, sentence)
        ? isRight(request, addressee, () => interpret({ request, addressee, sentence, context }))
        : undefined,
    ),
  }));
  for (const row of new Set(example.flatMap(({ features }) => [...features])))
    seen[row] = (seen[row] ?? 0) + 1;
  return example;
}

/** A label before a colon is read alone, so it is learnt alone too. */
function examplesOf(each: TrainingCase): Example[] {
  const sentence = markUp(each.text, each.context);
  const label = labelOf(sentence, each.context);
  return [
    exampleOf(sentence, each, each.isRight),
    ...(label && each.isLabelRight ? [exampleOf(label, each, each.isLabelRight)] : []),
  ]
    .filter((example) => example.some(({ verdicts }) => verdicts.includes(true)))
    .flatMap((example) => Array<Example>(each.weight).fill(example));
}

/** Raises the summed probability of the right readings, by AdaGrad. The mean of the later weights is steadier than the last. */
function fit(examples: Example[]): Float32Array {
  const weights = new Float32Array(rows.size * columns);
  const squares = new Float32Array(weights.length).fill(1);
  const mean = new Float32Array(weights.length);
  const [steps, samples] = [epochs * examples.length, 10];
  for (const example of examples)
    for (const each of example) each.features = each.features.filter((row) => (seen[row] ?? 0) >= leastSeen);

  for (let step = 1; step <= steps; step++) {
    const salt = Math.floor(random() * 2 ** 30);
    const isKept = (row: number) => Math.imul(row ^ salt, 2654435761) >>> 16 >= dropout * 65536;
    const readings = (examples[Math.floor(random() * examples.length)] ?? []).map(
      ({ features, verdicts }) => {
        const kept = features.filter(isKept);
        const odds = verdicts.map((verdict, at) => {
          if (verdict === undefined) return 0;
          let score = !verdict && drastic.has(requests[at] ?? '') ? margin : 0;
          for (const row of kept)
            score += (weights[row * columns + at] ?? 0) + (weights[row * columns + columns - 1] ?? 0);
          return Math.exp(score);
        });
        return { kept, odds, rightOdds: odds.map((each, at) => (verdicts[at] ? each : 0)) };
      },
    );
    const all = sum(readings.map(({ odds }) => sum(odds)));
    const right = sum(readings.map(({ rightOdds }) => sum(rightOdds)));
    for (const { kept, odds, rightOdds } of readings) {
      const slopes = odds.map((each, at) => (rightOdds[at] ?? 0) / right - each / all);
      for (const [at, slope] of [...slopes, sum(slopes)].entries()) {
        if (Math.abs(slope) < 0.01) continue;
        for (const row of kept) {
          const cell = row * columns + at;
          squares[cell] = (squares[cell] ?? 0) + slope * slope;
          weights[cell] = (weights[cell] ?? 0) + (rate * slope) / Math.sqrt(squares[cell] ?? 1);
        }
      }
    }
    const [left, gap] = [steps - step, Math.floor(steps / 2 / samples)];
    if (left % gap === 0 && left / gap < samples)
      for (let cell = 0; cell < mean.length; cell++)
        mean[cell] = (mean[cell] ?? 0) + (weights[cell] ?? 0) / samples;
  }
  return mean.map((weight) => weight * (1 - dropout));
}

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

const examples = trainingCases().flatMap(examplesOf);
const fitted = Array.from({ length: fits }, () => fit(examples));
const weights = Float32Array.from(
  { length: rows.size * columns },
  (_, cell) => sum(fitted.map((each) => each[cell] ?? 0)) / fits,
);
const { unit, lineOf, keyOf } = weightFormat;
const lines = Array<string>(lineOf(-1) + 1).fill('');
for (const [feature, row] of [...rows].sort(([a], [b]) => a - b)) {
  const written = [...weights.subarray(row * columns, (row + 1) * columns)]
    .map((weight, at) =>
      Math.abs(weight) < smallestWeight ? '' : `${String.fromCharCode(65 + at)}${Math.round(weight / unit)}`,
    )
    .join('');
  if (written) lines[lineOf(feature)] += keyOf(feature) + written;
}
const json = `${JSON.stringify(lines, undefined, 2)}\n`;
fs.writeFileSync(path.resolve('src/routing/requests/weights.json'), json);
console.log(`${examples.length} examples, ${Math.round(json.length / 1024)} KB of weights.`);
