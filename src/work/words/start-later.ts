import { timeZoneOf, type Caller } from '../../contract/operations/callers';
import { joined, msg, type Text } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { labelOf } from '../../model/task';
import { put } from '../../store/change';
import { requireReachable } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { stopSetup } from '../core/stoppable';
import { freshTask } from '../core/task-state';
import type { Work } from '../core/work';
import { agentForTask } from '../runs/start-run';
import { readTimes } from '../tasks/times';
import { isWaiting, StartGate } from '../tasks/waiting';

/** Has a written-down task start at a time. With no time, it is only written down again. */
export async function startLater(
  work: Work,
  context: TaskContext,
  at: number | undefined,
  caller: Caller,
): Promise<Text> {
  const { project } = context;
  const now = work.options.now();
  const { startsAt } = await readTimes({ at }, { now, timeZone: timeZoneOf(caller) });
  if (at !== undefined) requireReachable(await agentForTask(work, context), caller);

  const task = freshTask(context);
  if (!isWaiting({ project, task }))
    throw new DevamError(
      'conflict',
      msg`#${task.number} is not in the backlog: it has been started or closed.`,
    );
  if (task.repeats)
    throw new DevamError('bad-input', msg`A task starts at one time or repeats, and not both.`);
  const asked = { queued: 'alone', queuedOn: caller.channel, proposed: undefined } as const;
  const changed = {
    ...task,
    ...(at === undefined ? { queued: undefined, queuedOn: undefined } : asked),
    startsAt,
    startFailure: undefined,
    touchedAt: now,
  };
  project.commit(task, [put('task', changed)]);
  if (at === undefined) stopSetup(work, task.number);
  return joined([`${labelOf(task)}:`, new StartGate(project, now).describe(changed).text]);
}
