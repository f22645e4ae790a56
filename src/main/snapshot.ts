import { workerData } from 'node:worker_threads';
import { writeNextSnapshot, type SnapshotOrder } from '../store/next-snapshot';

// Thrown outside the promise, a failure reaches the host whatever its policy on unhandled rejections.
writeNextSnapshot(workerData as SnapshotOrder).catch((error: unknown) => {
  setImmediate(() => {
    throw error;
  });
});
