import { expect, test } from 'vitest';
import { diffLines } from '../../../webview/components/diff-lines';

const shown = (before, after) =>
  diffLines(before, after).map((line) =>
    line.sign === 'note' ? line.of : `${line.number}${line.sign}${line.text}`,
  );

test('lines are numbered on their own side, with a gap between distant changes', () => {
  const middle = [...'abcdefgh'].map((letter) => `${letter}\n`).join('');
  expect(shown(`gone\n${middle}`, `${middle}new`).join('|')).toBe(
    '1-gone|1 a|2 b|3 c|gap|6 f|7 g|8 h|9+new|newline',
  );
});

test('characters that hide or reorder code are written out', () => {
  expect(shown('', 'if (admin\u202e) {\n')).toEqual(['1+if (admin\\u{202e}) {']);
});

test('line endings show only when they are what changed', () => {
  expect(shown('a\r\n', 'b\r\n')).toEqual(['1-a', '1+b']);
  expect(shown('a\n', 'a\r\n')).toEqual(['1-a', '1+a\\u{d}']);
});
