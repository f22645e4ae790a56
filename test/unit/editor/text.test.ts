import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { isSentLine } from '../../../src/editor/terminals/run-terminal';
import { wordToComplete } from '../../../src/editor/commands/message-box';
import { coalesced } from '../../../src/editor/ui/coalesced';
import { flatten, insertion, isRewritten, withLinesOf } from '../../../src/editor/ui/draft-box';
import { inert } from '../../../src/editor/ui/labels';
import { withLinks } from '../../../src/editor/ui/notifications';

vi.mock('vscode', () => ({ env: { language: 'en' } }));

const madeOf = (...units) => fc.string({ unit: fc.constantFrom(...units) });
const seeded = { seed: 7 };

test('no text makes an icon, a link or an escape sequence, however often it passes', () => {
  const property = fc.property(madeOf('$', '(', ']', '\u200b', '\x1b', 'a'), (text) => {
    expect(inert(text)).not.toMatch(/[$\]]\(|\x1b/);
    expect(inert(inert(text))).toBe(inert(text));
  });
  fc.assert(property, seeded);
});

test('a paste gets its line breaks back, and keeps them through later edits', () => {
  const pasted = withLinesOf('one\r\n  two\n', 'see: one   two');
  expect(insertion(pasted, 'see: one   two, three').text).toBe('see: one\n  two, three');
  expect(withLinesOf('something\nelse', 'see: one two')).toBe('see: one two');
});

test('what is sent is always what the box shows, apart from line breaks', () => {
  const property = fc.property(madeOf('a', ' ', '\n'), madeOf('a', 'b', ' '), (text, value) => {
    expect(flatten(insertion(text, value).text)).toBe(value);
  });
  fc.assert(property, seeded);
});

test('typing over a draft begins another, and editing it does not', () => {
  const draft = 'make the button green';
  expect(['', 'm', 'add a test in'].filter((text) => !isRewritten(draft, text))).toEqual([]);
  expect([`${draft} too`, 'make the link green', 'make'].filter((text) => isRewritten(draft, text))).toEqual(
    [],
  );
});

test('no command’s text can become part of a notification’s Allow link', () => {
  const allow = { title: 'Allow', command: 'devam.answer', arguments: [{ approval: 'a1' }] };
  const property = fc.property(madeOf('[', ']', '(', ')', 'command:x', ' '), (text) => {
    const links = [...withLinks(text, [allow]).matchAll(/\[([^\]]+)\]\(/g)];
    expect(links.map(([, label]) => label)).toEqual(['Allow']);
  });
  fc.assert(property, seeded);
});

test.each([
  ['/comp', '/comp'],
  ['#giriş', '#giriş'],
  ['close #', '#'],
  ['close #log', '#log'],
  ['in C#', undefined],
  ['#12', undefined],
  ['see\n@src/lo', '@src/lo'],
  ['/usr/bin is missing', undefined],
  ['look in /tmp', undefined],
  ['write to me@shop', undefined],
  ['@a.js and more', undefined],
])('in %j, the word to complete is %j', (text, word) => {
  expect(wordToComplete(text)).toBe(word);
});

test('a line that another extension sends is told from keys and pastes', () => {
  expect(isSentLine('source .venv/bin/activate\r')).toBe(true);
  expect(['\r', 'a', '\x1b\r', '\x1b[200~a\rb\r\x1b[201~'].filter(isSentLine)).toEqual([]);
});

test('calls that come during a run share one more, even after a failure', async () => {
  let runs = 0;
  const later = [];
  const run = coalesced(async () => {
    if (++runs > 1) return;
    later.push(run(), run());
    throw new Error('First');
  });
  await expect(run()).rejects.toThrow('First');
  await Promise.all(later);
  expect(runs).toBe(2);
});
