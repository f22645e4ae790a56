import { msg } from '../../i18n/phrase';
import { messageOf, textOf } from '../../model/errors';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import type { Failure } from '../../model/turn';
import { systemClock } from '../../platform/clock';
import { newId } from '../../platform/ids';
import { put, remove } from '../../store/change';
import { recordedAgent } from '../core/agents';
import type { OpenProject, TaskContext } from '../core/projects';
import { currentGauges } from '../core/run-state';
import { perWork, type Operation, type Work } from '../core/work';
import { resumeRun } from './resume-run';

const minute = 60_000;

/** Why the keeper holds a queue at a limit. Only those messages are sent when it resets. */
const heldByLimit = String(msg`The agent hit its usage limit.`);

const goOn = 'You were stopped by a usage limit, which has now reset. Go on with what you were doing.';

/** How many of each project's latest turns are searched for a report of the windows. */
const recentTurns = 50;

/** For each run that waits, the way to cancel its timer. */
const timers = perWork(() => new Map<string, () => void>());

/** When a run goes on after this failure. A vendor may refuse for a little longer than it said, which is worth a few tries. */
export function timeToResume(failure: Failure | undefined, now: number): number | undefined {
  const resetsAt = failure?.kind === 'usage-limit' ? failure.resetsAt : undefined;
  if (resetsAt === undefined || resetsAt < now - 5 * minute) return undefined;
  return resetsAt > now ? resetsAt : now + minute;
}

/** Waits again for the limits that an earlier owner was waiting for. */
export function waitForLimits(work: Work, project: OpenProject): void {
  for (const { id } of project.store.pick('run', ['id'], { resumesAt: { from: 0 } }))
    waitForLimit(work, project, id);
}

export function stopWaitingForLimits(work: Work): void {
  for (const cancel of timers(work).values()) cancel();
  timers(work).clear();
}

/** Resumes the run at its `resumesAt`, unless that has been cleared by then. */
export function waitForLimit(work: Work, project: OpenProject, runId: string): void {
  timers(work).get(runId)?.();
  timers(work).delete(runId);
  const run = project.store.get('run', runId);
  const task = run && project.store.get('task', run.taskId);
  if (!task || run.resumesAt === undefined) return;

  const warn = (error: unknown) =>
    work.options.log.warn(`Going on with task ${task.number} after a limit: ${messageOf(error)}`);
  const remaining = run.resumesAt - work.options.now();
  if (remaining <= 0) {
    work.locks.run(task.number, () => resume(work, { project, task }, runId)).catch(warn);
    return;
  }
  // A timer does not count the time that the computer sleeps, so the clock is read again each minute.
  const after = work.options.after ?? systemClock.after.bind(systemClock);
  const check = () =>
    void work.projects
      .open(project.id)
      .then((open) => waitForLimit(work, open, runId))
      .catch(warn);
  timers(work).set(runId, after(Math.min(remaining, minute), check));
}

/** Tells the agent to go on, and queues what the limit held after that. It moves neither the focus nor the current run. */
async function resume(work: Work, context: TaskContext, runId: string): Promise<void> {
  const { project, task } = context;
  const { store } = project;
  const waiting = store.get('run', runId);
  if (waiting?.resumesAt === undefined || waiting.resumesAt > work.options.now()) return;
  const run: Run = { ...waiting, resumesAt: undefined };
  const turn = store.first('turn', { runId }, { order: '-number' });
  const first: Message = {
    id: newId(),
    taskId: task.id,
    runId,
    channel: 'editor',
    text: '',
    preamble: goOn,
    route: String(msg`the usage limit reset`),
    automatic: true,
    state: 'queued',
    sentAt: work.options.now(),
    position: 0,
  };
  // A keeper takes each id once, so a held message gets a new one.
  const held = store.find('message', { runId, state: 'held', because: heldByLimit });
  project.commit(task, [
    put('run', run),
    ...(turn ? [put('turn', { ...turn, unseen: false })] : []),
    put('message', first),
    ...held.flatMap((message) => [
      remove('message', message.id),
      put('message', { ...message, id: newId(), state: 'queued', because: undefined }),
    ]),
  ]);
  await resumeRun(work, context, run).catch((error: unknown) =>
    work.notices.tell(context, run, textOf(error)),
  );
}

export const listLimits: Operation<'usage.limits'> = async (work) => {
  const reports = (await work.projects.all()).flatMap((project) => {
    const turns = project.store.pick('turn', ['runId'], {}, { order: '-startedAt', limit: recentTurns });
    return project.store.find('run', { id: turns.map(({ runId }) => runId) }).flatMap((run) => {
      if (!run.gauges?.windows) return [];
      const windows = currentGauges(run, work.options.now())?.windows ?? [];
      return {
        agent: run.agent,
        agentName: recordedAgent(project.entry(), run.agent).name,
        at: run.gauges.at,
        windows,
      };
    });
  });
  const latest = new Map(reports.sort((a, b) => a.at - b.at).map((report) => [report.agent, report]));
  return [...latest.values()].filter(({ windows }) => windows.length > 0);
};
