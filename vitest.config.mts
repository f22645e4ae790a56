import { defineConfig } from 'vitest/config';

/** Timeouts only catch hangs: tests wait for conditions, and a busy machine must not fail them. */
const patience = (seconds: number) => ({ testTimeout: seconds * 1000, hookTimeout: seconds * 1000 });

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    // One more than a small machine has cores, since a test is often waiting for an agent.
    maxWorkers: 3,
    projects: [
      { test: { name: 'unit', include: ['test/unit/**/*.test.ts'], ...patience(60) } },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...patience(180) } },
      {
        test: {
          name: 'editor',
          include: ['test/editor/**/*.test.ts'],
          globalSetup: 'test/support/editor/package.ts',
          ...patience(300),
        },
      },
    ],
  },
});
