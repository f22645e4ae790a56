import path from 'node:path';
import { defineConfig } from 'vitest/config';

/** The recording borrows the editor tests' driver, which needs vitest, but is no part of the suite. */
export default defineConfig({
  test: {
    root: path.join(import.meta.dirname, '../..'),
    include: ['test/demo/record.ts'],
    globalSetup: 'test/support/editor/package.ts',
    testTimeout: 600_000,
  },
});
