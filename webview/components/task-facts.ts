import type { RunSummary, TaskSummary } from '../../src/contract/summaries';
import type { TaskRecord } from '../../src/contract/task-record';

export function isActive({ standing }: RunSummary): boolean {
  return standing === 'starting' || standing === 'working' || standing === 'waiting';
}

/** The runs that say how a task stands: those at work, then one that needs the person, or else the current one. */
export function leadingRuns({ runs, need, currentRun }: TaskSummary): RunSummary[] {
  const active = runs.filter((run) => isActive(run) || run.number === need?.run);
  return active.length > 0
    ? active.sort((a, b) => +isActive(b) - +isActive(a))
    : runs.filter(({ number }) => number === currentRun);
}

/** The last thing that an agent answered, unless the task's findings say the same. */
export function latestAnswer({ runs, findings }: TaskRecord) {
  return runs
    .flatMap((run) => {
      const turn = run.turns.findLast(({ answer }) => answer);
      if (!turn?.answer) return [];
      const listed = findings.some(
        ({ reviewer, createdAt }) => reviewer === run.number && createdAt >= turn.startedAt,
      );
      return listed ? [] : { run, turn, answer: turn.answer, at: turn.endedAt ?? turn.startedAt };
    })
    .sort((a, b) => b.at - a.at)[0];
}
