import { expect, test } from 'vitest';
import { findTasks } from '../../../src/routing/finder/find-tasks';
import { route } from '../../../src/routing/route';
import { card, contextWith, loadWorld, run } from './world';

const { context, numbers } = loadWorld('shop');

test.each([
  ['a number', `#${numbers.auth}`, 'auth'],
  ['a bare number', `${numbers.auth}`, 'auth'],
  ['the start of a word', 'webh', 'webhook'],
  ['a typo', 'cupon', 'coupon'],
  ['its goal', 'inventory threshold', 'stock'],
  ['a prompt', 'debounce', 'search'],
  ['a file', 'ThemeToggle.tsx', 'darkmode'],
  ['an agent', 'gemini', 'button'],
  ['a day', 'tuesday', 'auth'],
  ['nothing, as the latest', '', 'notes'],
])('a task is found by %s', (_, words, key) => expect(findTasks(words, context, 1)).toEqual([numbers[key]]));

test('a task is found by a word of its last answer', () => {
  const cards = [card(1, 'Zones', { runs: [run({ answer: 'Stored in PostGIS.' })] }), card(2, 'Login')];
  expect(findTasks('postgis', contextWith(cards), 5)).toEqual([1]);
});

test('a renamed task is found by both titles', () => {
  const renamed = contextWith([card(1, 'Account recovery', { formerTitles: ['Şifre sıfırlama'] })]);
  expect(['SIFRE', 'recovery', 'link'].map((words) => findTasks(words, renamed, 5))).toEqual([[1], [1], []]);
});

test('of equal matches, the one in the current project comes first', () => {
  const cards = [card(1, 'Fix login', { projectId: 'a' }), card(2, 'Fix login', { projectId: 'b' })];
  expect(findTasks('login', contextWith(cards, { projectId: 'a' }), 5)).toEqual([1, 2]);
  expect(findTasks('login', contextWith(cards, { projectId: 'b' }), 5)).toEqual([2, 1]);
});

test('of equal matches, this week’s wins over last year’s but not over last week’s', () => {
  const workedOn = (number, day) => card(number, 'Fix login', { runs: [run({ times: [Date.parse(day)] })] });
  const decide = (day) =>
    route('continue the login task', contextWith([workedOn(1, '2026-03-11'), workedOn(2, day)]));
  expect(decide('2025-03-11')).toMatchObject({ action: 'continue', task: 1 });
  expect(decide('2026-03-04')).toMatchObject({ action: 'ask', candidates: [1, 2] });
});
