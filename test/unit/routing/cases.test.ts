import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { route } from '../../../src/routing/route';
import { casesFolder, loadWorld } from './world';

const files = fs.readdirSync(casesFolder).filter((name) => name.endsWith('.jsonl'));

/** Cases that the router is known to get wrong, or to ask about. Fixing one means taking it off this list. */
const knownMisses = [
  'fresh-4-64',
  'b4-052',
  'b5-016',
  'b6-039',
  // Held out: a rule written for one of these spoils the estimate in docs/things-you-can-say.md.
  ...'b7-009 b7-035 b7-053 b7-069 b7-091 b7-099 b7-102 b7-103 b7-107 b7-114 b7-132 b7-134'.split(' '),
  ...'b8-012 b8-018 b8-033 b8-035 b8-053 b8-059 b8-068 b8-128 b8-129'.split(' '),
];

test.each(files)('the router decides as %s expects', (file) => {
  const lines = fs.readFileSync(path.join(casesFolder, file), 'utf8').trim().split('\n');
  const cases = lines.map((line) => JSON.parse(line));
  const worlds = new Map(
    [...new Set(cases.map((each) => each.world))].map((name) => [name, loadWorld(name)]),
  );

  const misses = cases.filter(({ world, current, text, expect: expected }) => {
    const { context, numbers } = worlds.get(world);
    const decision = route(text, { ...context, focus: numbers[current] });
    return Object.entries(expected).some(([field, value]) =>
      field === 'candidates'
        ? value.some((key) => !decision.candidates.slice(0, 5).includes(numbers[key]))
        : (decision[field] ?? null) !== (field === 'task' ? numbers[value] : value),
    );
  });

  const texts = (list) => list.map((each) => each.text);
  expect(texts(misses)).toEqual(texts(cases.filter((each) => knownMisses.includes(each.id))));
});
