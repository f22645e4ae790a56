import { EventEmitter } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Composer } from '../../../src/agents/custom/composer';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A real agent cannot be held in the moment between the person's Enter and its first sign of work. */
function stillTerminal() {
  const events = new EventEmitter();
  let lines = [''];
  return {
    write: () => undefined,
    alone: (action) => action(),
    view: () => ({ lines, solidLines: lines, cursor: { row: 0, column: 0 }, bracketedPaste: true }),
    onOutput: (listener) => void events.on('output', listener),
    onInput: (listener) => void events.on('input', listener),
    type: (data) => events.emit('input', data),
    draw(line) {
      lines = [line];
      events.emit('output');
    },
  };
}

function settle(composer) {
  composer.busy();
  vi.advanceTimersByTime(5000);
}

test.each([
  ['a dialog', '> go on  Run it?', ['\x1b[200~go on\x1b[201~']],
  ['only a clock', '> go on  12:01', ['\x1b[200~go on\x1b[201~', '\r']],
])('Enter depends on what has come on the screen since the paste: %s', async (_, later, keys) => {
  vi.useRealTimers();
  const terminal = stillTerminal();
  terminal.write = vi.fn(() => {
    terminal.draw('> go on');
    setImmediate(() => terminal.draw(later));
  });
  await new Composer(terminal).submit('go on');
  expect(terminal.write.mock.calls.flat()).toEqual(keys);
});

test('a custom agent is not at rest while it has yet to read the Enter that sent a draft', () => {
  const terminal = stillTerminal();
  const composer = new Composer(terminal);
  terminal.type('my own prompt');
  terminal.draw('> my own prompt');
  settle(composer);

  terminal.type('\r');
  expect(composer.obstacle()).toBeUndefined();
  expect(composer.busy()).toBe(true);

  settle(composer);
  expect(composer.busy()).toBe(false);
});
