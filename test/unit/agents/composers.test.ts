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
