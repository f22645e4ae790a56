import { expect, test } from 'vitest';
import { summaryOf } from '../../../src/work/review/what-was-done';

test.each([
  ['Done.', undefined],
  ['All set! ✅ Everything works as expected. Let me know if you need anything else.', undefined],
  ['Tamamdır. Tüm testler geçiyor.', undefined],
  ['```js\nconst limit = 5;\n\nretry(limit);', undefined],
  ['Should the cache expire too?', undefined],
  ['## Summary\n\nThe cache now\nexpires after an hour. Tests pass.', 'The cache now expires after an hour.'],
  [
    '## What I changed\n- **Added** a `retry` flag to [the client](src/client.ts)\n- Tests',
    'Added a `retry` flag to the client',
  ],
  [
    "Perfect! I've completed the task. Here's what I did:\n\n1. Moved rounding into money.ts.\n2. More.",
    'Moved rounding into money.ts.',
  ],
  ["You're absolutely right, sorry about that. Refunds now round half up.", 'Refunds now round half up.'],
  [
    '**Summary of changes**\n\n| file | what |\n|---|---|\n| a.ts | new |\n\nI split the parser in three:',
    'I split the parser in three.',
  ],
  [
    '```diff\n- old line\n\n+ new line\n```\n\nDone — the header is escaped, e.g. for commas. More.',
    'The header is escaped, e.g. for commas.',
  ],
  [
    'İşte yaptığım değişiklikler:\n\n* Faturalar artık KDV dahil yazılıyor.',
    'Faturalar artık KDV dahil yazılıyor.',
  ],
  ['Fixed the login.', 'Fixed the login.'],
])('the summary of %j is %j', (answer, summary) => {
  expect(summaryOf(answer)).toBe(summary);
});
