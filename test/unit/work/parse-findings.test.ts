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

const places = (answer) =>
  parseFindings(answer).map(({ severity, path, line, fixed }) =>
    [severity, path && `${path}${line ? `:${line}` : ''}`, fixed && 'fixed'].filter(Boolean).join(' '),
  );

/** Model-written, in the shapes that agents' reviews take. Each word in `says` must be in the finding at its position. */
const reviews = [
  {
    shape: 'bold titles, each in its own way',
    answer: `1. **[High] Null region — \`a.js:1\`**
2. **Medium: Grams** (a.js, line 1): the weight is in grams, and the rate is for kilograms.`,
    found: ['high a.js:1', 'medium a.js:1'],
    says: ['Null region', 'kilograms'],
  },
  {
    shape: 'headings with fields, code and closing sections',
    answer: `I read the diff and the code around it.

## Summary

The change adds a fee table in \`src/fee.js\`. Mostly fine.

- \`src/fee.js\` is new
- \`src/cart.js:3\` calls it

## Findings

### 1. Null region (High)

**File:** \`src/fee.js:12\`

\`region\` can be null:

\`\`\`js
// - [high] this is only code
# so is this
rates[region.id]
\`\`\`

**Suggested fix:**

- guard it
- add a test in \`test/fee.test.js\`

### 2. Rounding

- **Severity:** Medium
- **File:** src/cart.js
- **Line:** 40

Cents are lost.

### 3. No documentation

Nothing says which unit is meant.

## What looks good

- \`src/cart.js:9\` is clear

## Verdict

Request changes.`,
    found: ['high src/fee.js:12', 'medium src/cart.js:40', ''],
    says: ['add a test', 'Cents are lost', 'which unit'],
  },
  {
    shape: 'groups by severity',
    answer: `## 🔴 Critical Issues (2)

1. **SQL injection** in \`db/query.py:88\` - the name goes into the statement.
   - Reachable from \`/search\`
   - Use a parameter

2. **Token in the log** (\`auth/log.py\`, lines 14-16)

The whole header is printed.

**Minor:**
- Typo in README.md:3
- The helper's name is vague

### Nits
* \`Makefile:7\` has a stray tab`,
    found: ['high db/query.py:88', 'high auth/log.py:14', 'low README.md:3', 'low', 'low Makefile:7'],
    says: ['Use a parameter', 'Token in the log', 'Typo', 'vague', 'stray tab'],
  },
  {
    shape: "Codex's own review",
    answer: `The patch breaks retries.

Full review comments:

- [P1] Keep the attempt count across reconnects — /repo/src/retry.ts:41-44
  The counter is reset in \`open()\`, so the limit is never reached.

- [P3] Drop the unused import — /repo/src/retry.ts:2-2
  Nothing uses it.`,
    found: ['high /repo/src/retry.ts:41', 'low /repo/src/retry.ts:2'],
    says: ['never reached', 'unused import'],
  },
  {
    shape: 'a table',
    answer: `| # | Severity | Location | Issue |
|---|:--|---|---|
| 1 | **High** | \`a.js:4\` | \`a \\|\\| b\` hides zero |
| 2 | Low | b.js:9 | Dead code |`,
    found: ['high a.js:4', 'low b.js:9'],
    says: ['hides zero', 'Dead code'],
  },
  {
    shape: 'a list in which only some items are tagged, and an afterthought',
    answer: `Three things:

1. High — the lock is never released, see [pool.go](/repo/pool.go#L31).

It shows under load only.

2. On line 7 of \`main.go\` the error is dropped.
3. There is no test for any of this.

Also, the changelog was not updated.

Let me know if you want patches.`,
    found: ['high pool.go:31', 'main.go:7', '', ''],
    says: ['under load', 'error is dropped', 'no test', 'changelog'],
  },
  {
    shape: 'groups by file',
    answer: `### \`src/a.ts\`
- Line 12: off by one
- [low] line 30: \`2 ** n\` overflows

### src/b.ts
- The export is unused`,
    found: ['src/a.ts:12', 'low src/a.ts:30', 'src/b.ts'],
    says: ['off by one', '2 ** n', 'unused'],
  },
  {
    shape: 'bold lines as titles, fenced as a whole',
    answer: `\`\`\`markdown
**1. Race on save (high)**
Location: store.ts:120
Two writers can interleave.

**2. Fixed-size buffer (medium)**
Location: store.ts:9
High memory use is not the worry; truncation is.
\`\`\``,
    found: ['high store.ts:120', 'medium store.ts:9'],
    says: ['interleave', 'truncation'],
  },
  {
    shape: 'a second review that reports what was fixed',
    answer: `**Resolved:**
- [high] a.js:1 null region

**Still open:**
- [medium] a.js:5 grams: only partly fixed
- F-0a1b2c: fixed by the new guard
- [low] a.js:9 the id is never resolved`,
    found: ['high a.js:1 fixed', 'medium a.js:5', 'fixed', 'low a.js:9'],
    says: ['null region', 'partly', 'guard', 'never resolved'],
  },
  {
    shape: 'findings nested under topics, in Turkish',
    answer: `- Güvenlik
  - [Yüksek] giriş.ts:8 açık yönlendirme
  - [Düşük] src/my notes.md:3 eski bilgi`,
    found: ['high giriş.ts:8', 'low src/my notes.md:3'],
    says: ['yönlendirme', 'eski'],
  },
  {
    shape: 'a list that quotes JSON',
    answer: '- [high] api.ts:3 it answers with\n```json\n[]\n```\n- [low] api.ts:9 `f(low)` is misnamed',
    found: ['high api.ts:3', 'low api.ts:9'],
    says: ['[]', 'f(low)'],
  },
  {
    shape: "Codex's JSON",
    answer: JSON.stringify({
      findings: [
        {
          title: '[P2] Close the file',
          body: 'It leaks.',
          code_location: { absolute_file_path: '/repo/io.rs', line_range: { start: 5, end: 6 } },
        },
      ],
    }),
    found: ['medium /repo/io.rs:5'],
    says: ['Close the file\nIt leaks.'],
  },
];

test.each(reviews)('reads every finding of a review written as $shape', ({ answer, found, says }) => {
  for (const text of [answer, answer.replaceAll('\n', '\r\n')]) {
    expect(places(text)).toEqual(found);
    expect(parseFindings(text).map(({ text }) => text)).toEqual(
      says.map((words) => expect.stringContaining(words)),
    );
  }
});

test('a long review of long findings loses none, and none of their words', () => {
  const item = (n) => `${n}. **[Low] Title ${n}** (f${n}.ts, line ${n}): ${'word '.repeat(400)}end${n}`;
  const numbers = Array.from({ length: 150 }, (_each, at) => at + 1);
  const findings = parseFindings(numbers.map(item).join('\n\n'));
  expect(findings.map(({ line, text }) => [line, text])).toEqual(
    numbers.map((n) => [n, `Title ${n}: ${'word '.repeat(400)}end${n}`]),
  );
});

test('keeps the lines that go on from an item, and findings with no place', () => {
  expect(
    parseFindings(
      '- [low] naming is vague\n  in two places\n- [medium] `my notes.md`:3 stale\n- [ ] a checkbox',
    ),
  ).toEqual([
    { severity: 'low', text: 'naming is vague\nin two places' },
    { severity: 'medium', path: 'my notes.md', line: 3, text: 'stale' },
  ]);
});

test('tells a review with no findings from one with no structure', () => {
  expect(parseFindings('Both are fixed. No findings.')).toEqual([]);
  expect(parseFindings('No findings in auth.ts, but the cache is wrong.')).toBeUndefined();
  expect(parseFindings('I checked:\n- `a.js:1` guards null\n\nNo issues found.')).toEqual([]);
  expect(parseFindings('The guard at a.js:1 is wrong.\n\nSo is the rest.')).toBeUndefined();
  expect(parseFindings('[1, 2]')).toBeUndefined();
});

test.each([
  ['Both findings are now fixed.', []],
  ['All fixed. No new findings.', []],
  ['LGTM', []],
  ['The guard is wrong. No other issues.', undefined],
  ['The null bug is still there.\nNo new findings.', undefined],
  ['LGTM\n\n- `a.js:3` could be clearer', ['a.js:3']],
  ['- a.js:3 drops the error\n\nNo further issues.', ['a.js:3']],
  ['- F-0a1b2c a.js:3 the id is resolved twice', ['a.js:3']],
  ['- F-0a1b2c a.js:3 Fixed.\n  But the new guard rejects zero.', ['a.js:3']],
  ['F-0a1b2c and F-3d4e5f are fixed.', ['fixed']],
])('approval hides no finding in %j', (answer, found) => {
  expect(parseFindings(answer) && places(answer)).toEqual(found);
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
