import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFindings } from '../../../src/work/findings/parse-findings';

const redirect = { severity: 'high', path: 'src/auth.ts', line: 88, text: 'open redirect' };

test.each([
  '- [high] src/auth.ts:88 open redirect',
  '1. **[High]** `src/auth.ts:88` — open redirect',
  '* [P1] `src/auth.ts`:88: open redirect',
  '- **Critical:** src/auth.ts:88-90 - open redirect',
  '[yüksek] [src/auth.ts:88](/somewhere/src/auth.ts#L88) open redirect',
  'I read it all.\r\n\r\n- (high) src/auth.ts:L88 open redirect\r\n\r\nThat is all.',
  '```json\n{"findings": [{"file": "src/auth.ts", "line": "88", "severity": "HIGH", "message": "open redirect"}]}\n```',
])('reads a finding written as %j', (answer) => {
  expect(parseFindings(answer)).toEqual([redirect]);
});

test('keeps the lines that go on from an item, and findings with no place', () => {
  expect(
    parseFindings(
      '- [low] naming is vague\n  in two places\n- [medium] my notes.md:3 stale\n- [ ] a checkbox',
    ),
  ).toEqual([
    { severity: 'low', text: 'naming is vague\nin two places' },
    { severity: 'medium', path: 'my notes.md', line: 3, text: 'stale' },
  ]);
});

test('tells a review with no findings from one with no structure', () => {
  expect(parseFindings('Both are fixed. No findings.')).toEqual([]);
  expect(parseFindings('No findings in auth.ts, but the cache is wrong.')).toBeUndefined();
  expect(parseFindings('[1, 2]')).toBeUndefined();
});

test('any answer is read without a throw, into findings that all say something', () => {
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom('- [high] ', '`', ':12', '\n', '```json', '[', 'a.ts', ':0'),
  );
  const holds = (pieces) =>
    (parseFindings(pieces.join('')) ?? []).every(({ text, line = 1 }) => text && line > 0);
  fc.assert(fc.property(fc.array(piece), holds), { seed: 5, numRuns: 500 });
});
