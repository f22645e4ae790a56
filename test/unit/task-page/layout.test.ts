import { expect, test } from 'vitest';
import { layOut } from '../../../webview/components/timeline/layout';

/** Each run is `[began, its turns' starts, the run it follows]`. A negative start is a turn that still runs. */
function lanesOf(...runs) {
  const records = runs.map(([createdAt, starts, follows], at) => ({
    number: at + 1,
    createdAt,
    follows: follows && { run: follows },
    messages: [],
    turns: starts.map((start, turn) => ({
      number: turn + 1,
      startedAt: Math.abs(start),
      state: start < 0 ? 'running' : 'completed',
    })),
  }));
  const { tracks } = layOut({ runs: records, approvals: [], reverts: [] });
  return records.map(({ number }) => tracks.get(number).lane);
}

test('runs that overlap are side by side', () => {
  expect(lanesOf([0, [1, 9]], [2, [3, 8]], [4, [5]])).toEqual([0, 1, 2]);
});

test('one review after another takes the same lane', () => {
  expect(lanesOf([0, [1, 4]], [2, [3], 1], [5, [6], 1])).toEqual([0, 1, 1]);
});

test('a run keeps its lane until the last run has forked from it', () => {
  expect(lanesOf([0, [1]], [2, [3], 1], [4, [5], 1], [6, [7], 3])).toEqual([0, 1, 1, 0]);
});

test('a run that is still at work keeps its lane', () => {
  expect(lanesOf([0, [1]], [2, [3]])).toEqual([0, 0]);
  expect(lanesOf([0, [-1]], [2, [3]])).toEqual([0, 1]);
});

test('an imported run whose turns are older than its record still begins before them', () => {
  expect(lanesOf([9, [1, 4]], [2, [3]])).toEqual([0, 1]);
});
