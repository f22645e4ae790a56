import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { route } from '../../../src/routing/route';
import { casesFolder, loadWorld } from './world';

const heldOut = (kind) =>
  fs
    .readdirSync(path.join(casesFolder, 'held-out'))
    .flatMap((name) => (name.includes(kind) ? path.join('held-out', name) : []));

// Only shares are asserted of the held-out sets, so that nobody comes to fit a frame to one of their sentences.
test.each([
  ['some cases that it learnt from', ['messages.jsonl', 'typed.jsonl'], 0.99, 0.003],
  ['tidy sentences that it never saw', heldOut('blind'), 0.96, 0.015],
  ['typed sentences that it never saw', heldOut('typed'), 0.93, 0.025],
  ['follow-ups that it never saw', heldOut('followups'), 1, 0],
])('of %s, the router gets nearly all right and does no harm', (_name, files, leastRight, mostWrong) => {
  const verdicts = files.flatMap(verdictsOf);
  const share = (wanted) => verdicts.filter((verdict) => verdict === wanted).length / verdicts.length;
  expect(share('right')).toBeGreaterThanOrEqual(leastRight);
  expect(share('wrong')).toBeLessThanOrEqual(mostWrong);
  expect(share('harmful')).toBe(0);
});

function verdictsOf(file) {
  const lines = fs.readFileSync(path.join(casesFolder, file), 'utf8').trim().split('\n');
  const cases = lines.map((line) => JSON.parse(line));
  const worlds = new Map(
    [...new Set(cases.map(({ world }) => world))].map((name) => [name, loadWorld(name)]),
  );
  return cases.map(({ world, current, text, expect: expected }) => {
    const { context, numbers } = worlds.get(world);
    const decision = route(text, { ...context, focus: numbers[current] });
    const [steps, wanted] = [
      [decision, ...(decision.next ?? [])],
      [expected, ...(expected.then ?? [])],
    ];
    const fits = (step, [field, value]) => {
      if (field === 'candidates')
        return value.every((key) => step.candidates.slice(0, 5).includes(numbers[key]));
      if (field === 'passes') return step.instruction?.includes(value);
      return field === 'then' || (step[field] ?? null) === (field === 'task' ? numbers[value] : value);
    };
    const isRight = (step, at) => Object.entries(wanted[at]).every((entry) => fits(step, entry));
    if (steps.length === wanted.length && steps.every(isRight)) return 'right';
    const isUnasked = ({ action, task }) =>
      ['done', 'stop', 'retry', 'handoff'].includes(action) &&
      !wanted.some((step) => step.action === action && numbers[step.task] === task);
    return decision.action === 'ask' ? 'asked' : steps.some(isUnasked) ? 'harmful' : 'wrong';
  });
}
