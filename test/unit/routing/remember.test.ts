import { describe, expect, test } from 'vitest';
import { tasksOnSameSubject } from '../../../src/routing/finder/same-subject';
import { route } from '../../../src/routing/route';
import { card, contextWith, run } from './world';

const titles = [
  'CSV export for orders',
  'Fix the login redirect loop',
  'Kargo ücreti hesaplama',
  'Add a test for the cart page',
  'Rate limit the public endpoints',
];
const cards = titles.map((title, at) => card(at + 1, title, { runs: [run()] }));
const context = contextWith([...cards, card(6, 'Stripe webhook signatures', { projectId: 'other' })], {
  focus: 1,
  projectId: 'p',
});

describe('remembering', () => {
  test.each([
    ['remember: never drop the legacy table', 1, 'never drop the legacy table'],
    ['Please remember this: -5 means unknown', 1, '-5 means unknown'],
    ['keep in mind: stop means stop', 1, 'stop means stop'],
    ['remember for this task, finance uses Excel', 1, 'finance uses Excel'],
    ['note on the login task for later, Safari drops the cookie', 2, 'Safari drops the cookie'],
    ['remember for #2: new task ids are random', 2, 'new task ids are random'],
    ['#2 remember: Safari drops the cookie', 2, 'Safari drops the cookie'],
    ['remember that the form is slow', 1, 'the form is slow'],
    ['unutma ki form yavaş', 1, 'form yavaş'],
    ['unutma: kiosk hâlâ Node 18', 1, 'kiosk hâlâ Node 18'],
    ['bu görev için not al: fiyatlar nisanda değişecek', 1, 'fiyatlar nisanda değişecek'],
    ['kargo görevi için unutma: adalara gönderim yok', 3, 'adalara gönderim yok'],
  ])('%j keeps for task %i the line %j', (text, task, instruction) => {
    const decision = route(text, context);
    expect(decision).toMatchObject({ action: 'remember', task, instruction });
    expect(decision).not.toHaveProperty('scope');
  });

  test.each([
    ['remember for the whole project we use pnpm', 'we use pnpm'],
    ['project rule: no new dependencies', 'no new dependencies'],
    ['remember for every task: commits are in English', 'commits are in English'],
    ['proje için unutma: testler vitest ile', 'testler vitest ile'],
    ['proje genelinde aklında olsun commit mesajları İngilizce', 'commit mesajları İngilizce'],
  ])('%j keeps for the project the line %j', (text, instruction) =>
    expect(route(text, context)).toMatchObject({ action: 'remember', scope: 'project', instruction }),
  );

  test.each([
    'remember to add a test',
    "don't forget the header row",
    'remember the scroll position',
    'remember me: the checkbox is never ticked',
    'remember these columns: name and price',
    'add a header and remember: no BOM',
    'note: the API is down, so mock it',
    'note on performance: it is slow',
    'test eklemeyi unutma',
    'unutma test de ekle',
    'seçilen filtreyi hatırla',
  ])('%j is for the agent', (text) =>
    expect(route(text, context)).toMatchObject({ action: 'continue', task: 1, instruction: text }),
  );

  test('a line with an instruction after it gets a question', () =>
    expect(route('remember: we use pnpm. Now add the tests', context).action).toBe('ask'));
});

test.each([
  ['the login redirects in a loop again on Safari', [2]],
  ['export orders as CSV with a header row', [1]],
  ['adalar için kargo ücretini düzelt', [3]],
  ['add a test for the checkout page', []],
  ['restyle the login form', []],
  ['show the public orders on the map', []],
  ['verify Stripe webhook signatures', []],
])('the tasks on the same subject as %j are %j', (text, numbers) =>
  expect(tasksOnSameSubject(text, context)).toEqual(numbers),
);
