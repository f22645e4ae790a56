import { Terminal } from '@xterm/headless';
import { expect, test } from 'vitest';
import { Screen } from '../../../src/keeper/terminal/screen';

function screenAfter(output) {
  const screen = new Screen({ columns: 20, rows: 6 }, () => {});
  screen.write(output);
  return screen;
}

/** What a terminal holds after this output, read from xterm's own state. */
async function stateAfter(output) {
  const xterm = new Terminal({ cols: 20, rows: 6, allowProposedApi: true });
  await new Promise((resolve) => xterm.write(output, resolve));
  const [buffer, core] = [xterm.buffer.active, xterm._core];
  const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
  return {
    text: lines.map((line) => line.translateToString(true)),
    colours: lines.map((line) => line.getCell(0).getFgColor()),
    cursor: [buffer.cursorX, buffer.cursorY, core.coreService.isCursorHidden],
    shape: core.coreService.decPrivateModes.cursorStyle,
    screen: buffer.type,
    modes: xterm.modes,
    mouse: core.coreMouseService.activeEncoding,
    region: [core.buffer.scrollTop, core.buffer.scrollBottom],
  };
}

test.each([
  ['scrollback and true colour', '\x1b[38;2;1;2;3mline\r\n'.repeat(10), 'more'],
  ['a hidden cursor and its shape', '\x1b[?25l\x1b[5 q', ''],
  ['a cursor shown again', '\x1b[?25l\x1b[?25h', ''],
  ['SGR mouse, focus and bracketed paste', '\x1b[?1002;1006;1004;2004h', ''],
  ['a scroll region', 'top\x1b[2;4r\x1b[4;3Hin', '\r\na\r\nb\r\nc'],
  ['the alternate screen', 'under\x1b[?1049h\x1b[2;2Hover', '!'],
  ['what lay under the alternate screen', 'under\x1b[?1049hover', '\x1b[?1049l'],
  ['modes that a reset took away', '\x1b[?25l\x1b[?1006h\x1bc\x1b[?25h', ''],
  ['an escape sequence cut in two', '\x1b[38;2;1', ';2;3mcoloured'],
])('a replay restores %s', async (_, before, after) => {
  expect(await stateAfter(screenAfter(before).replay() + after)).toEqual(await stateAfter(before + after));
});

test.each([
  ['\x1b[>1u', ['\x1b[>1u']],
  ['\x1b[>1u\x1b[>7u\x1b[<u', ['\x1b[>1u']],
  ['\x1b[>1u\x1b[<9u', []],
  ['\x1b[=1u\x1b[=4;2u', ['\x1b[=5u']],
  ['\x1b[?1049h\x1b[>1u\x1b[?1049l', []],
  ['\x1b[>1u\x1b[?1049h\x1b[>7u', ['\x1b[>1u', '\x1b[?1049h', '\x1b[>7u']],
  ['\x1b[>4;2m', ['\x1b[>4;2m']],
])('a replay of %j sets the keyboard as it was', (output, expected) => {
  const replay = screenAfter(output).replay();
  expect(replay.match(/\x1b\[([>=][\d;]*[um]|\?1049h)/g) ?? []).toEqual(expected);
});

test.each([
  ['title', '\x1b]0;', '\x07'],
  ['query', '\x1bP$q', '\x1b\\'],
])('a %s that goes on and on is dropped, and the output after it is shown', (_, start, end) => {
  const screen = screenAfter(`before ${start}`);
  for (let chunk = 0; chunk < 2000; chunk++) screen.write('x'.repeat(4096));
  screen.write(`${end}after`);
  expect(screen.view().lines[0]).toBe('before after');
  expect(screen.replay().length).toBeLessThan(1000);
});

test('a view tells a dim placeholder from a draft', () => {
  const view = screenAfter('> \x1b[2mTry this\x1b[0m\r\n> 漢字 draft').view();
  expect(view.lines.slice(0, 2)).toEqual(['> Try this', '> 漢字 draft']);
  expect(view.solidLines.slice(0, 2)).toEqual(['>', '> 漢字 draft']);
});
