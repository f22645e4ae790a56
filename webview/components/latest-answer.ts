import type { TaskRecord } from '../../src/contract/task-record';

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
