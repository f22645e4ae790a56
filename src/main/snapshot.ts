import { workerData } from 'node:worker_threads';
import { writeNextSnapshot, type SnapshotRequest } from '../store/next-snapshot';

// Thrown outside the promise, a failure reaches the host whatever its policy on unhandled rejections.
writeNextSnapshot(workerData as SnapshotRequest).catch((error: unknown) => {
  setImmediate(() => {
    throw error;
  });
});
