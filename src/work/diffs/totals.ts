import { isDeepStrictEqual } from 'node:util';
import { totalsOf } from '../../model/file-change';
import type { Run } from '../../model/run';
import { put } from '../../store/change';
import type { Held } from '../projects/open-project';
import type { Work } from '../work';
import { combined, turnSteps } from './steps';

/** Recounts the size of a run's diff. It holds the task's queue, so whoever waits for the task sees the new count. */
export function refreshTotals(work: Work, held: Held, counted: Run): Promise<void> {
  const { project, task } = held;
  return work.queue.run(task.number, async () => {
    const totals = totalsOf(await combined(held, turnSteps(held, [counted])));
    const run = project.store.get('run', counted.id);
    if (run && !isDeepStrictEqual(run.totals, totals)) project.commit(task, [put('run', { ...run, totals })]);
  });
}
