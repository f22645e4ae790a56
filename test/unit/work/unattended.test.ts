import { expect, test } from 'vitest';
import { stepsOfPlan } from '../../../src/memory/plan-steps';
import { isSameFailure, OutputExcerpt } from '../../../src/work/checks/failure-text';
import { nextTime, readTimes } from '../../../src/work/tasks/times';

test.each([
  [
    'a time that spring skips comes once, at the change',
    '30 2 * * *',
    'Europe/Berlin',
    '2027-03-27T12:00Z',
    ['2027-03-28T01:00', '2027-03-29T00:30'],
  ],
  [
    'a time that autumn repeats comes once',
    '30 1 * * *',
    'America/New_York',
    '2027-11-06T12:00Z',
    ['2027-11-07T05:30', '2027-11-08T06:30'],
  ],
  [
    'nine stays nine over a weekend with a change',
    '0 9 * * 1-5',
    'Europe/London',
    '2027-03-26T08:00Z',
    ['2027-03-26T09:00', '2027-03-29T08:00'],
  ],
  [
    "the day is the zone's own",
    '0 1 * * 1',
    'Asia/Kolkata',
    '2027-01-01T00:00Z',
    ['2027-01-03T19:30', '2027-01-10T19:30'],
  ],
])('%s', async (_name, cron, timeZone, from, expected) => {
  const first = await nextTime({ cron, timeZone }, Date.parse(from));
  const second = await nextTime({ cron, timeZone }, first + 500);
  expect([first, second]).toEqual(expected.map((time) => Date.parse(`${time}Z`)));
});

test.each([
  ['22:30', '2027-01-01T19:30Z'],
  ['9:00', '2027-01-02T06:00Z'],
  ['tomorrow at 9', '2027-01-02T06:00Z'],
  ['in 2 hours', '2027-01-01T11:00Z'],
  ['2027-03-01 09:00', '2027-03-01T06:00Z'],
  ['2027-03-01T09:00:00-05:00', '2027-03-01T14:00Z'],
])('--at %s, at noon in Istanbul, is %s', async (at, expected) => {
  const clocks = { now: Date.parse('2027-01-01T09:00Z'), timeZone: 'Europe/Istanbul' };
  expect(await readTimes({ at }, clocks)).toEqual({ startsAt: Date.parse(expected) });
});

test.each([
  ['every weekday at 9', '0 9 * * 1-5'],
  ['monday at 8:30', '30 8 * * 1'],
  ['2 hours', '0 */2 * * *'],
  ["hafta içi her gün 9'da", '0 9 * * 1-5'],
  ['0 9 * * MON', '0 9 * * MON'],
  ['*/5 * * * * *', '*/5 * * * * *'],
])('--every "%s" is %s', async (every, cron) => {
  const { repeats } = await readTimes({ every }, { now: Date.now(), timeZone: 'Asia/Tokyo' });
  expect(repeats).toEqual({ cron, timeZone: 'Asia/Tokyo' });
});

function excerptOf(output) {
  const excerpt = new OutputExcerpt();
  for (let at = 0; at < output.length; at += 777) excerpt.add(output.slice(at, at + 777));
  return excerpt.finish(false);
}

test('a long output is cut to its failures and its end, wherever the failure is', () => {
  const passes = Array.from(
    { length: 3000 },
    (_, at) => `✓ reports error ${at}\n[db] retry after error ${at}`,
  ).join('\n');
  const excerpt = excerptOf(
    `${passes}\n\x1b[31mFAIL\x1b[0m cart.test.js\r\n  expected 3, got 4\n    at cart.js:7\n${passes}\n1 failed, 6000 passed`,
  );
  expect(excerpt).toContain('FAIL cart.test.js\n  expected 3, got 4\n    at cart.js:7');
  expect(excerpt).toMatch(/\[…\][^]*1 failed, 6000 passed$/);
  expect(excerpt.length).toBeLessThan(7000);
  const tap = 'ok 1 - handles an error\n  ---\n  duration_ms: 1\n  ...\n'.repeat(500);
  expect(excerptOf(`${tap}not ok 2 - adds\n  actual: 6\n${tap}# fail 1`)).toBe(
    '[4000 lines on what passed are left out]\nnot ok 2 - adds\n  actual: 6\n# fail 1',
  );
  expect(excerptOf('10%\r50%\r100%\nError: no\n')).toBe('100%\nError: no');
  expect(excerptOf('x'.repeat(100_000)).length).toBeLessThan(7000);
});

test.each([
  [
    true,
    'FAIL a (12 ms)\nFAIL b\nStart at 09:15:02\n# duration_ms 41.5',
    'FAIL b\nFAIL a (340 ms)\nStart at 09:16:40\n# duration_ms 7.25',
  ],
  [true, 'cannot open /tmp/run-a1b2/db at 0x7ffd12345678', 'cannot open /tmp/run-z9y8/db at 0x7ffd87654321'],
  [true, 'FAIL a\n[…]\nlog 7\nlog 8\n1 failed', 'FAIL a\n[…]\nlog 8\n1 failed'],
  [false, '[…]\nFAIL a\n1 failed', '[…]\nFAIL b\n1 failed'],
  [false, 'expected 3, got 4', 'expected 3, got 5'],
  [false, '2 failed', '1 failed'],
])('the same failure: %s, for %j', (same, one, other) => {
  expect(isSameFailure(one, other)).toBe(same);
});

test.each([
  [
    '## Step 1: Store\nin orders\n### Files\n- a.ts\n## Step 2: Print\n## Risks\n1. x\n2. y\n3. z',
    ['Store\nin orders\n### Files\n- a.ts', 'Print'],
  ],
  [
    '1. Store\r\n```\r\n2. no step\r\n```\r\n2. Print\r\n3. Ship\r\n\r\n## Verify\r\n1. Run\r\n2. Look',
    ['Store\n```\n2. no step\n```', 'Print', 'Ship'],
  ],
  ['Plan:\n- [ ] Store\n  - in orders\n- [ ] Print', ['Store\n  - in orders', 'Print']],
  ['Just do it.', []],
])('the steps of the plan %j', (plan, steps) => {
  expect(stepsOfPlan(plan)).toEqual(steps);
});
