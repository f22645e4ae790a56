import { expect, test } from 'vitest';
import { movedLine } from '../../../src/model/finding';

test.each([
  ['lines are added above it', 'x\ny\na\nb\nc\n', 2, { line: 4, intact: true }],
  ['lines are removed above it', 'b\nc\n', 3, { line: 2, intact: true }],
  ['only the line endings differ', 'a\r\nb\r\nc\r\n', 2, { line: 2, intact: true }],
  ['it is rewritten', 'x\na\nB\nc\n', 2, { line: 3, intact: false }],
  ['the end of the file is gone', 'a\n', 3, { line: 1, intact: false }],
  ['the file is emptied', '', 2, { line: 1, intact: false }],
  ['it never existed', 'a\nb\nc\nd\n', 4, undefined],
])('a line is followed when %s', (_, now, line, place) => {
  expect(movedLine('a\nb\nc\n', now, line)).toEqual(place);
});
