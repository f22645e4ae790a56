import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import { plural } from '../../model/text';
import type { Held } from '../projects/open-project';

export function runsOf({ project, task }: Held): Run[] {
  return project.store.find('run', { taskId: task.id }, { order: 'number' });
}

/** Where a bare follow-up goes: the work run that was started, spoken to or kept last. Never a reviewer. */
export function currentRun(held: Held, runs = runsOf(held)): Run | undefined {
  const workers = runs.filter(({ role }) => role === 'work');
  if (workers.length < 2) return workers[0];
  const chosenAt = ({ id, createdAt, keptAt = 0 }: Run) => {
    const [last] = held.project.store.pick(
      'message',
      ['sentAt'],
      { runId: id },
      { order: '-inserted', limit: 1 },
    );
    return Math.max(createdAt, keptAt, last?.sentAt ?? 0);
  };
  return workers
    .map((run) => ({ run, at: chosenAt(run) }))
    .sort((a, b) => a.at - b.at)
    .at(-1)?.run;
}

/** The run that has the directory of `run` after a hand-off or a retry there. */
export function replacementOf(held: Held, run: Run): Run | undefined {
  const runs = runsOf(held);
  const firstOf = (each: Run): Run => {
    const earlier = runs.find(({ id }) => id === each.follows?.runId);
    return each.role === 'work' && earlier?.directory === each.directory ? firstOf(earlier) : each;
  };
  const { id } = firstOf(run);
  const latest = currentRun(
    held,
    runs.filter((each) => firstOf(each).id === id),
  );
  return latest?.id === run.id ? undefined : latest;
}

/** The run with that number, or the current one when none is given. */
export function runNamed(held: Held, number: number | undefined): Run {
  const runs = runsOf(held);
  const run = number === undefined ? currentRun(held, runs) : runs.find((each) => each.number === number);
  if (run) return run;
  const task = `Task #${held.task.number}`;
  throw new DevamError(
    'not-found',
    number === undefined || runs.length === 0
      ? `${task} has not been worked on yet. Continue it to start its first run.`
      : `${task} has no run ${number}. It has ${plural(runs.length, 'run')}.`,
  );
}

/** The run with that number, or all of them when none is given. */
export function runsNamed(held: Held, number: number | undefined): Run[] {
  return number === undefined ? runsOf(held) : [runNamed(held, number)];
}

/** The run whose changes `run` is about: the one it reviews, or itself. */
export function authorOf({ project }: Held, run: Run): Run {
  return (run.role === 'review' && run.follows && project.store.get('run', run.follows.runId)) || run;
}
