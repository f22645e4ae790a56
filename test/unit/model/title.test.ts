import { expect, test } from 'vitest';
import { titleFrom } from '../../../src/model/task';

test.each([
  ['Fix the login\n\nIt fails on Safari.', 'Fix the login'],
  ['\n```\n## \u001b[1mÖdeme   sayfası\u001b[0m\n```', 'Ödeme sayfası'],
  ['-rf is not an option', '-rf is not an option'],
  ['🚀', '🚀'],
  ['\u0007', 'Untitled'],
  [`${'word '.repeat(20_000)}`, `${'word '.repeat(11)}word…`],
  ['🙂'.repeat(100), `${'🙂'.repeat(29)}…`],
])('prompt %# becomes a title of one short line', (prompt, title) => {
  expect(titleFrom(prompt)).toBe(title);
});
