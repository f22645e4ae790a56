import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asPrompt, keystrokesOf } from '../../../src/agents/claude/prompt-text';

const awkward = [
  '/',
  '!',
  ' ',
  '\n',
  '\r',
  '\u200d',
  '\u2800',
  '\ufe0f',
  '\x1b[201~',
  'exit',
  '\\',
  '😀',
  '.png',
];
const message = fc.string({ unit: fc.constantFrom(...awkward, '\ud83d', 'x'.repeat(300)), maxLength: 12 });

test('no message becomes a command, ends its paste, or loses a piece', () => {
  const property = fc.property(message, (text) => {
    const prompt = asPrompt(text);
    const asClaudeSeesIt = prompt.replace(/[\p{Default_Ignorable_Code_Point}\u2800]/gu, '');
    expect(asClaudeSeesIt).not.toMatch(/^!|^\s*(\/[\w-]*(?![\w./-])|exit\s*$)|[\x00-\x08\x0b-\x1f]|\\$/);

    const keystrokes = keystrokesOf(prompt, '\n').replace(/^i\x7f/, '');
    const pastes = [...keystrokes.matchAll(/\x1b\[200~(.*?)\x1b\[201~/gs)].map(([, paste]) => paste);
    expect(keystrokes.replace(/\x1b\[20[01]~/g, '')).toBe(prompt);
    expect(keystrokes.replace(/\x1b\[200~.*?\x1b\[201~/gs, '')).toMatch(/^\n*$/);
    expect(pastes.filter((paste) => paste.length > 800 || paste.includes('\n'))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
