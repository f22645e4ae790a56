import { sweeperOf } from '../changes/sweep-contents';
import { checkerOf } from '../checks/after-turns';
import { checksOf } from '../checks/run-check';
import { staleWatchOf } from '../checks/stale';
import type { Work } from '../core/work';
import { starterOf } from './start-queued';

/** Has the owner run checks, start queued tasks and finish sweeps, beginning with whatever an earlier owner left. */
export function startUnattendedWork(work: Work): void {
  for (const start of [checksOf, checkerOf, staleWatchOf, starterOf, sweeperOf]) start(work);
}

export async function stopUnattendedWork(work: Work): Promise<void> {
  sweeperOf(work).close();
  starterOf(work).close();
  staleWatchOf(work).close();
  await checkerOf(work).close();
}

/** Whether something would be left undone if the owner went now. */
export function hasUnattendedWork(work: Work): boolean {
  return starterOf(work).hasWork || checkerOf(work).hasWork;
}
