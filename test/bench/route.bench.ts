import MiniSearch from 'minisearch';
import { route } from '../../src/routing/route';
import { card, contextWith, run } from '../unit/routing/world';
import { median, timed } from './measure';

const phrasings = [
  (name) => `continue the ${name} task`,
  (name) => `back to the ${name} one and add a test for it`,
  (name) => `have claude review the ${name} fix`,
  (name) => `what happened with the ${name} task?`,
  (name) => `${name} görevine devam et`,
  (name) => `make the ${name} work when the list is empty`,
];

export default async function measureRouting() {
  const random = seededRandom();
  const cards = tasks(10_000, random);
  const context = contextWith(cards, { focus: 1 });
  // An owner takes a new view of its index for each decision, so no look-up is left from the last one.
  const afresh = () => ({ ...context, tasks: { ...context.tasks } });
  const plain = new MiniSearch({ idField: 'number', fields: ['title', 'goal'] });
  plain.addAll(cards);
  const texts = Array.from({ length: 120 }, (_, index) => {
    const words = cards[Math.floor(random() * cards.length)].title.split(' ');
    return phrasings[index % phrasings.length](words.slice(2, 4 + (index % 2)).join(' '));
  });

  const rounds = Array.from({ length: 3 }, () => ({
    ours: p95(texts.map((text) => timed(() => route(text, afresh())))),
    baseline: p95(texts.map((text) => timed(() => plain.search(text, { fuzzy: 0.2 })))),
  }));
  const side = (name) => median(rounds.map((round) => round[name]));
  const log = 'Error: stop. Please try again\n'.repeat(35_000);
  return {
    route: { ours: side('ours'), baseline: side('baseline'), unit: 'ms', target: 1 },
    routeMegabyte: { ours: median([1, 2, 3].map(() => timed(() => route(log, context)))), unit: 'ms' },
  };
}

const p95 = (times) => times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)];

/** Made-up words, a few of them common and most rare, as in real titles. */
function tasks(count, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const syllable = () => pick([...'bcdfghklmnprstvz']) + pick([...'aeiou']) + pick(['', '', 'n', 'r', 't']);
  const vocabulary = Array.from({ length: 8000 }, () => syllable() + syllable() + pick(['', syllable()]));
  const words = (length) =>
    Array.from({ length }, () => vocabulary[Math.floor(vocabulary.length ** random())]).join(' ');
  return Array.from({ length: count }, (_, index) =>
    card(index + 1, `${pick(['Fix', 'Add', 'Remove'])} ${pick(['the', 'a', 'old'])} ${words(4)}`, {
      goal: `The ${words(6)} and ${words(6)} in ${words(4)}`,
      runs: [
        run({
          times: [Date.parse('2025-01-01') + index * 3_600_000],
          prompts: [words(12)],
          files: [`src/${words(1)}.ts`],
        }),
      ],
    }),
  );
}

function seededRandom() {
  let state = 1;
  return () => (state = (state * 16_807) % 2_147_483_647) / 2_147_483_647;
}
