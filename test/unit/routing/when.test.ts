import { expect, test } from 'vitest';
import { readWhen } from '../../../src/routing/words/when';

// A Friday morning. Berlin's clocks go forward at 2:00 on the Sunday.
const now = { now: Date.parse('2026-03-27T10:00:00+01:00'), timeZone: 'Europe/Berlin' };

test.each([
  ['at 3pm', '2026-03-27T15:00+01:00'],
  ['at 9', '2026-03-28T09:00+01:00'],
  ['Tomorrow at 9:30', '2026-03-28T09:30+01:00'],
  ['tonight at 11', '2026-03-27T23:00+01:00'],
  ['tonight at 2', '2026-03-28T02:00+01:00'],
  ['at 12am', '2026-03-28T00:00+01:00'],
  ['in 2 hours', '2026-03-27T12:00+01:00'],
  ['on monday at noon', '2026-03-30T12:00+02:00'],
  ['friday 8:00', '2026-04-03T08:00+02:00'],
  ['sunday at 2:30 am', '2026-03-29T03:00+02:00'],
  ["yarın 9'da", '2026-03-28T09:00+01:00'],
  ['yarin aksam 8 de', '2026-03-28T20:00+01:00'],
  ["pazartesi saat 14.30'da", '2026-03-30T14:30+02:00'],
  ['45 dakika sonra', '2026-03-27T10:45+01:00'],
])('%j is %s', (phrase, time) => expect(readWhen(phrase, now)).toEqual({ at: Date.parse(time) }));

test.each([
  ['every weekday at 9', '0 9 * * 1-5'],
  ['weekday at 9', '0 9 * * 1-5'],
  ['every monday 8:30', '30 8 * * 1'],
  ['mondays and thursdays at 6pm', '0 18 * * 1,4'],
  ['every sunday evening at 7', '0 19 * * 0'],
  ['every night at 2', '0 2 * * *'],
  ['every month at 7am', '0 7 1 * *'],
  ['every 15 minutes', '*/15 * * * *'],
  ['every hour', '0 * * * *'],
  ["hafta içi her gün 9'da", '0 9 * * 1-5'],
  ['her cuma aksam 5te', '0 17 * * 5'],
  ['6 saatte bir', '0 */6 * * *'],
])('%j is the cron line %j', (phrase, cron) => expect(readWhen(phrase, now)).toEqual({ cron }));

test.each([
  '',
  'every',
  'at 25',
  'at 13pm',
  'today at 8am',
  'every 7 minutes',
  'every 2 hours on weekdays',
  'at 9 and at 10',
  'every request',
  'tomorrow at 9 run the tests',
])('%j is no time', (phrase) => expect(readWhen(phrase, now)).toBeUndefined());
