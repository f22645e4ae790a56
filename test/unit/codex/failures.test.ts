import { expect, test } from 'vitest';
import { endingOf } from '../../../src/agents/codex/failures';

test('a TUI that cannot find the conversation to resume has forgotten it, wherever its sentence wraps', () => {
  const screen = 'ERROR: No saved session fou\nnd with ID 01a2-ac\na4. Run `codex resume`';
  expect(endingOf(1, screen, '01a2-aca4').reason).toBe('forgotten');
  expect(endingOf(1, screen, 'another').reason).toBe('failed');
});
