import { parentPort, workerData } from 'node:worker_threads';
import { doJob } from '../store/next-snapshot';
import type { Job } from '../store/worker';
import { finderIndexer } from '../work/memory/finder-index';
import { searchIndexer } from '../work/search/search-index';

doJob(workerData as Job, [searchIndexer, finderIndexer]).then(
  (warning) => parentPort?.postMessage(warning),
  // Thrown outside the promise, a failure reaches the host whatever its policy on unhandled rejections.
  (error: unknown) =>
    setImmediate(() => {
      throw error;
    }),
);
