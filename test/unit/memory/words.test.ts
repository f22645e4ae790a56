import { describe, expect, test } from 'vitest';
import { foldPastes } from '../../../src/memory/pastes';
import { isAcknowledgement, questionAnswered } from '../../../src/memory/replies';
import { fitPassages } from '../../../src/memory/select';
import { everydayMessages, settledInPassing } from '../../support/long-task';

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');

describe('what was pasted is folded, and the words around it stay', () => {
  test.each([
    ['a fenced block', `\`\`\`ts\n${lines(30, (at) => `const row${at} = load(${at});`)}\n\`\`\``],
    [
      'a stack trace',
      `TypeError: cart is undefined\n${lines(12, (at) => `    at total (/app/cart.js:${at}:7)`)}`,
    ],
    [
      'a Python trace',
      `Traceback (most recent call last):\n${lines(5, (at) => `  File "app.py", line ${at}, in run\n    go()`)}\nKeyError: 'id'`,
    ],
    ['a log', lines(200, (at) => `2026-03-01T09:00:${at} worker picked up job ${at} from the queue`)],
    ['a log with no stamps', lines(40, (at) => `Retrying the connection to the database, attempt ${at}`)],
    [
      'a diff',
      `diff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n@@ -1,9 +1,9 @@\n${lines(9, () => '- old words\n+ new words')}`,
    ],
    ['code with blank lines', lines(8, (at) => `function f${at}() {\n  return ${at};\n}\n`).trimEnd()],
    ['one long line of JSON', JSON.stringify({ rows: Array.from({ length: 200 }, (_, id) => ({ id })) })],
  ])('%s', (_name, paste) => {
    for (const end of ['\n', '\r\n']) {
      const message = `this fails on the kiosk:\n${paste}\nand keep the old URLs working`.replaceAll(
        '\n',
        end,
      );
      expect(foldPastes(message)).toMatch(
        /^this fails on the kiosk:\n\[pasted: [^\n]{10,140}\]\nand keep the old URLs working$/,
      );
    }
  });

  test('a remark between two pastes stays', () => {
    const trace = lines(6, (at) => `    at total (/app/cart.js:${at}:7)`);
    expect(foldPastes(`see\n${trace}\nonly on Mondays\n${trace}`).split('\n')[2]).toBe('only on Mondays');
  });

  test.each([
    'Rules:\n- no new columns\n- keep `total()` as it is;\n- amounts in kuruş\n  - never floats\n1. then ship it',
    'use this:\n```\nnpm test -- --run\n```\nevery time',
    'a few things\n\n  the kiosk is on Node 18\n  the office is on Node 22\n  both must keep working\n  nothing else matters',
    'make it so that\nthe header is blue;\nthe footer is grey;\nthe links are underlined;\nthe logo stays as it is;',
  ])('what the person wrote is not taken for a paste: %j', (message) => {
    expect(foldPastes(message)).toBe(message);
  });
});

test('"ok" and "go on" say nothing, and a few more words do', () => {
  expect(
    ['ok', 'Go on.', 'tamam devam et', 'yes please, thanks!', '👍'].filter(isAcknowledgement),
  ).toHaveLength(5);
  expect(['ok but in blue', 'no', 'devam etme', 'go with redis', '2'].filter(isAcknowledgement)).toEqual([]);
});

describe('a short reply keeps what it answered', () => {
  const options = `I did this:\n1. Read the schema\n2. Ran the tests\n\nThere are two ways:\n\n**1. A join table** keeps history.\n**2. A JSON field** on the order.\n\nWhich do you prefer?`;

  test.each([
    ['second option, but no new columns', options, /Which do you prefer.*join table.*JSON field/],
    ['2', options, /^(?!.*Ran the tests).*JSON field/],
    ['ikincisi olsun', 'İki yol var:\n- Önbellek\n- Kuyruk', /Önbellek.*Kuyruk/],
    ['the latter', 'I can use Redis or keep it in memory.\n\nWhich one?', /Redis or keep it in memory/],
    ['postgres', 'Done. Should the jobs go to Postgres or SQLite?', /Postgres or SQLite/],
    [
      'go with B',
      '### Option A: a cron job\nSimple.\n### Option B: a queue\nSafer.\nTell me which.',
      /Option B: a queue/,
    ],
    ['navy', 'What colour should the banner be?', /colour/],
    ['yes', 'Shall I drop the legacy column?', /legacy column/],
  ])('%s', (reply, answer, kept) => {
    expect(questionAnswered(reply, () => answer)).toMatch(kept);
  });

  test.each([
    ['ok', 'That is done. Shall I continue?'],
    ['ok', options.replace(/\n\nWhich.*/, '')],
    ['now add a footer to the page', options],
    ['second line is too long', 'Done.'],
    ['staging is wiped every night', '- Added the form\n- Added a test\n\nWant me to go on?'],
    ['tutarlar kuruş cinsinden tutuluyor, ona göre yap', 'Should the jobs go to Postgres or SQLite?'],
  ])('%s answers nothing', (reply, answer) => {
    expect(questionAnswered(reply, () => answer)).toBeUndefined();
  });
});

test('when not everything fits, what was settled early outlasts the everyday work that followed', () => {
  const texts = [...settledInPassing.map(([message]) => message), ...everydayMessages(2000)];
  const kept = fitPassages(
    texts.map((text) => ({ text, overhead: 12, weight: 1 })),
    4000,
  ).filter(Boolean);
  expect(kept.join('').length + kept.length * 12).toBeLessThanOrEqual(4000);
  for (const [, fact] of settledInPassing) expect(kept.join('\n')).toContain(fact);
});
