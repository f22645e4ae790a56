import { expect, test } from 'vitest';
import { checkReport } from '../../../src/agents/checks';

test.each([
  ['npm test', true, '', true],
  ['cd web && CI=1 pnpm run test:unit', false, '', false],
  ['uv run pytest -x tests/', true, '3 passed', true],
  ['./gradlew build', true, '', true],
  ['npx tsc --noEmit 2>&1 | head', true, 'a.ts(1,1): error TS2304: no', false],
  ['npm test 2>&1 | tail -20', true, 'Tests  2 failed | 5 passed', false],
  ['cargo test | tail', true, 'test result: ok. 5 passed; 0 failed', true],
  ['npm test', true, 'logs "1 error" on purpose', true],
  ['npm install vitest', true, '', undefined],
  ['cat test/a.test.ts', true, '', undefined],
  ['git commit -m "fix; npm test"', true, '', undefined],
  ['test -f a && echo build', true, '', undefined],
])('%s (exit 0: %s, output %j) is a check that passed: %s', (command, succeeded, output, passed) => {
  expect(checkReport(command, succeeded, output)?.passed).toBe(passed);
});
