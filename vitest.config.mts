import { configDefaults, defineConfig } from 'vitest/config';

/** Timeouts only catch hangs: tests wait for conditions, and a busy machine must not fail them. */
const patience = (seconds: number) => ({ testTimeout: seconds * 1000, hookTimeout: seconds * 1000 });

/** What `npm test` (mode `core`) leaves to `npm run test-all`: each real agent's own ways, and the long journeys. */
const wide = [
  '**/*.wide.test.ts',
  'test/integration/{claude,codex}/**',
  'test/integration/history/real-agents.test.ts',
];

/** These replace a module or the clock, so each needs a worker of its own. */
const withMocks = 'test/unit/{editor/*,agents/composers,codex/session}.test.ts';

// A worker starts thousands of processes, and each start copies its page tables. Huge pages keep those small.
process.env.GLIBC_TUNABLES ??= 'glibc.malloc.hugetlb=1';

export default defineConfig(({ mode }) => {
  const exclude = [...configDefaults.exclude, ...(mode === 'core' ? wide : [])];
  return {
    test: {
      globalSetup: 'test/support/build.ts',
      // Tests often wait for a process, so three workers keep two cores busy.
      maxWorkers: 3,
      provide: { wide: mode !== 'core' },
      projects: [
        {
          test: {
            name: 'unit',
            include: ['test/unit/**/*.test.ts'],
            exclude: [...exclude, withMocks],
            isolate: false,
            ...patience(60),
          },
        },
        { test: { name: 'unit-mocked', include: [withMocks], exclude, ...patience(60) } },
        {
          test: {
            name: 'integration',
            include: ['test/integration/**/*.test.ts'],
            exclude,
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
            exclude,
            globalSetup: 'test/support/editor/package.ts',
            ...patience(300),
          },
        },
      ],
    },
  };
});
