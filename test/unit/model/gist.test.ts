import { expect, test } from 'vitest';
import { gist } from '../../../src/contract/gist';

test.each([
  [
    '## Summary\n\nIt rounds **once** in `total`, as issue # 4 asks.',
    'It rounds once in total, as issue # 4 asks.',
  ],
  ['Done.\r\n\r\n### Tests\r\n- unit\r\n- lint', 'Done. unit lint'],
  ['# All done\n', 'All done'],
])('the gist of %j has its words and none of its marks', (answer, expected) => {
  expect(gist(answer)).toBe(expected);
});
