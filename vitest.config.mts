import { configDefaults, defineConfig } from 'vitest/config';

/** Timeouts only catch hangs: tests wait for conditions, and a busy machine must not fail them. */
const patience = (seconds: number) => ({ testTimeout: seconds * 1000, hookTimeout: seconds * 1000 });

/** Each real agent's own ways, in detail. `npm test` (mode `core`) holds them to the conformance suite only. */
const agentDetails = ['test/integration/{claude,codex}/**', 'test/integration/history/real-agents.test.ts'];

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: 'test/support/build.ts',
    maxWorkers: 2,
    projects: [
      { test: { name: 'unit', include: ['test/unit/**/*.test.ts'], ...patience(60) } },
      {
        test: {
          name: 'integration',
          include: ['test/integration/**/*.test.ts'],
          exclude: [...configDefaults.exclude, ...(mode === 'core' ? agentDetails : [])],
          // Their state is in scratch folders and child processes, so files can share a worker and what it has loaded.
          isolate: false,
          restoreMocks: true,
          ...patience(180),
        },
      },
      {
        test: {
          name: 'editor',
          include: ['test/editor/**/*.test.ts'],
          globalSetup: 'test/support/editor/package.ts',
          provide: { everyJourney: mode !== 'core' },
          ...patience(300),
        },
      },
    ],
  },
}));
