import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { route } from '../../../src/routing/route';
import { casesFolder, loadWorld } from './world';

const files = fs.readdirSync(casesFolder).filter((name) => name.endsWith('.jsonl'));

/** Cases that the router is known to get wrong, or to ask about. Fixing one means taking it off this list. */
const knownMisses =
  `fresh-4-64 b4-052 b5-016 b6-039 b8-018 b8-035 b11-104 b12-091 b13-141 b14-118 b14-152 b16-046
  b16-146 b16-153 b16-157 b17-052 b17-056 b17-075 b17-093 b17-147 b17-152`.split(/\s+/);

test.each(files)('the router decides as %s expects', (file) => {
  const cases = decided(file);
  const texts = (wanted) => cases.filter(wanted).map((each) => each.text);
  expect(texts(({ verdict }) => verdict !== 'right')).toEqual(texts(({ id }) => knownMisses.includes(id)));
});

// It names no sentence, so that no rule comes to be fitted to one.
test('of sentences that no rule draws on, at least 90% are right and at most 4% wrong', () => {
  const cases = fs
    .readdirSync(path.join(casesFolder, 'held-out'))
    .flatMap((file) => decided(`held-out/${file}`));
  const share = (wanted) => cases.filter(({ verdict }) => verdict === wanted).length / cases.length;
  expect(share('right')).toBeGreaterThanOrEqual(0.9);
  expect(share('wrong')).toBeLessThanOrEqual(0.04);
});

function decided(file) {
  const lines = fs.readFileSync(path.join(casesFolder, file), 'utf8').trim().split('\n');
  const cases = lines.map((line) => JSON.parse(line));
  const worlds = new Map(
    [...new Set(cases.map((each) => each.world))].map((name) => [name, loadWorld(name)]),
  );
  return cases.map(({ id, world, current, text, expect: expected }) => {
    const { context, numbers } = worlds.get(world);
    const decision = route(text, { ...context, focus: numbers[current] });
    const isRight = Object.entries(expected).every(([field, value]) =>
      field === 'candidates'
        ? value.every((key) => decision.candidates.slice(0, 5).includes(numbers[key]))
        : (decision[field] ?? null) === (field === 'task' ? numbers[value] : value),
    );
    return { id, text, verdict: isRight ? 'right' : decision.action === 'ask' ? 'asked' : 'wrong' };
  });
}
