import { once } from 'node:events';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Position, StoreFolders } from './location';

/** What would stall the host's thread. */
export type Job = { folders: StoreFolders } & (
  | { kind: 'snapshot'; format: number; sealed: Position }
  | { kind: 'upgrade' }
);

/** Has `main/snapshot.ts` do the job. Resolves to its warning, if it has one. */
export async function runInWorker(job: Job): Promise<string | undefined> {
  const { directory, backups, dist } = job.folders;
  const workerData = { ...job, folders: { directory, backups, dist } };
  const worker = new Worker(path.join(dist, 'snapshot.js'), { workerData, execArgv: [] });
  let warning: string | undefined;
  worker.on('message', (message: string | undefined) => (warning = message));
  await once(worker, 'exit');
  return warning;
}
