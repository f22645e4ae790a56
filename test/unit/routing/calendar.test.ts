import { expect, test } from 'vitest';
import { dayOf, spanOf } from '../../../src/routing/calendar';

test('an instant falls on the day of its time zone', () => {
  const time = Date.parse('2026-03-11T22:30:00Z');
  expect([dayOf(time, 'UTC'), dayOf(time, 'Europe/Istanbul')]).toEqual(['2026-03-11', '2026-03-12']);
});

test.each([
  ['an offset of 45 minutes', 'Asia/Kathmandu', '2026-03-12', '2026-03-11T18:15Z', 24],
  ['clocks going forward', 'America/New_York', '2026-03-08', '2026-03-08T05:00Z', 23],
  ['clocks going back', 'Europe/Berlin', '2026-10-25', '2026-10-24T22:00Z', 25],
  ['no midnight', 'America/Sao_Paulo', '2018-11-04', '2018-11-04T03:00Z', 23],
])('a day with %s has its true start and length', (_, timeZone, day, start, hours) => {
  const from = Date.parse(start);
  expect(spanOf(day, day, timeZone)).toEqual({ from, before: from + hours * 3_600_000 });
});
