import { expect, test } from 'vitest';
import { route } from '../../../src/routing/route';
import { card, contextWith, run } from './world';

const [csv, billing, wishlist, old] = [1, 4, 5, 6];
// A Thursday, at 10:00.
const context = contextWith(
  [
    card(csv, 'CSV export for orders', { runs: [run()] }),
    card(billing, 'Billing migration', { runs: [run()] }),
    card(wishlist, 'Wishlist'),
    card(old, 'Structured logging', { runs: [run()], status: 'done' }),
  ],
  {
    focus: csv,
    projects: [
      { id: 'p', name: 'shop' },
      { id: 'q', name: 'api' },
    ],
  },
);
const decide = (text, more = {}) => route(text, { ...context, ...more });
const lines = (list) => list.trim().split(/\s*\n\s*/);
const at = (time) => Date.parse(`2026-03-${time}Z`);

test.each([
  ['work through the backlog', { action: 'backlog', work: true }],
  ['ok, Work through the backlog in api overnight, until green', { project: 'q', untilGreen: true }],
  ["backlog'u sırayla işle", { action: 'backlog', work: true }],
  ['stop the backlog', { action: 'backlog', work: false }],
  ['run the checks', { action: 'check', task: csv }],
  ['pls run the checks on billing', { action: 'check', task: billing }],
  ['kontrolleri çalıştır', { action: 'check', task: csv }],
  ['open a pull request', { action: 'pr', task: csv }],
  ['create a PR for #4', { action: 'pr', task: billing }],
  ['billing görevi için PR aç', { action: 'pr', task: billing }],
  ['open a pull request for #9', { action: 'ask', because: 'no-such-task' }],
  ['run the checks, then open a pull request', { action: 'check', next: [{ action: 'pr', task: csv }] }],
  ['start issue 42', { action: 'new', issue: '42', instruction: '' }],
  [
    'new task from issue #7 with qwen: mind the docs',
    { issue: '7', agent: 'qwen', instruction: 'mind the docs' },
  ],
  ['work on https://git.test/acme/shop/issues/3', { issue: 'https://git.test/acme/shop/issues/3' }],
  ["issue 42'yi başlat", { action: 'new', issue: '42' }],
  ['after #4 update the docs', { action: 'new', after: billing, instruction: 'update the docs' }],
  [
    'once the billing task is done, drop the old tables',
    { after: billing, instruction: 'drop the old tables' },
  ],
  ['new task after #4: drop the old tables', { after: billing, instruction: 'drop the old tables' }],
  ['#4 bitince eski tabloları sil', { after: billing, instruction: 'eski tabloları sil' }],
  [
    'every weekday at 9 check for outdated packages',
    { cron: '0 9 * * 1-5', instruction: 'check for outdated packages' },
  ],
  ['at 3pm, run the load test', { action: 'new', at: at('12T15:00'), instruction: 'run the load test' }],
  ["yarın 9'da bağımlılıkları güncelle", { at: at('13T09:00'), instruction: 'bağımlılıkları güncelle' }],
  [
    'new task in api every night at 2: vacuum it',
    { project: 'q', cron: '0 2 * * *', instruction: 'vacuum it' },
  ],
  ['new task, until green: fix the types', { action: 'new', untilGreen: true, instruction: 'fix the types' }],
  ['yeni görev, yeşil olana kadar: tipleri düzelt', { action: 'new', untilGreen: true }],
  ['what happened overnight?', { action: 'recall', overnight: true, from: '2026-03-11' }],
  ['dün gece neler oldu', { action: 'recall', overnight: true, from: '2026-03-11' }],
])('%j is read as %j', (text, reading) => expect(decide(text)).toMatchObject(reading));

test.each(
  lines(`
    run the tests after each change
    run the checks in ci too
    dont run the checks
    the cron runs every weekday at 9
    make it run every weekday at 9
    every weekday at 9 it should send the file
    every friday at 5pm export the orders
    every 5 minutes is too often
    at 3pm the job crashed
    tomorrow we deploy
    create a PR
    commit and open a pull request
    tell it to open a pull request
    should we open a pull request?
    do not open a pull request
    open a pull request against develop
    work through the backlog of failed rows
    show the backlog size
    fix issue 42
    start with the issue on line 42
    after #6 we changed the format
    after step 4 add a newline
    keep going until green
    her gece 2'de çalışsın
    cron hafta içi her gün 9'da çalışıyor
    saat 10 dan sonra kapalı olsun
    pull request açma`),
)('%j only mentions such things, and reaches the agent', (text) =>
  expect(decide(text)).toMatchObject({ action: 'continue', task: csv, instruction: text }),
);

test.each([
  ['every night at 2 delete the temp files', csv, { cron: '0 2 * * *' }],
  ['start issue 2', csv, { issue: '2' }],
  ['every day at 3 update the lockfile', undefined, { cron: '0 3 * * *' }],
  ['update the lockfile every monday at 9', undefined, { cron: '0 9 * * 1' }],
])('%j, with the focus on %s, is only offered', (text, focus, offered) =>
  expect(decide(text, { focus })).toMatchObject({ action: 'ask', because: 'unsure', options: [[offered]] }),
);
