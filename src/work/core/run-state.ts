import { timeOf } from '../../contract/labels';
import type { CheckMark } from '../../contract/summaries';
import { counted, msg, recorded, type Text } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Gauges, Run } from '../../model/run';
import { standingOf, type Launch, type Session, type Standing } from '../../model/session';
import type { Turn } from '../../model/turn';
import type { Store } from '../../store/store';
import { recordedAgent } from './agents';
import type { TaskContext } from './projects';

const turnFields = ['id', 'number', 'state', 'unseen', 'failure', 'startedAt', 'endedAt', 'after'] as const;

/** What the record says of a run just now. */
export interface RunState {
  run: Run;
  launch: Launch | undefined;
  session: Session | undefined;
  lastTurn: Pick<Turn, (typeof turnFields)[number]> | undefined;
  queued: number;
  standing: Standing;
  since: number;
}

export function readRun(store: Store, run: Run): RunState {
  const runId = run.id;
  const launch = store.first('launch', { runId });
  const session = launch ? store.get('session', launch.sessionId) : currentSession(store, run);
  const [lastTurn] = store.pick('turn', [...turnFields], { runId }, { order: '-number', limit: 1 });
  const facts = { launch, session, lastTurn, queued: store.count('message', { runId, state: 'queued' }) };
  const watchedSince = launch ? undefined : session?.watchedSince;
  const standing = watchedSince === undefined ? standingOf(facts) : 'running';
  const atRest = standing === 'unread' || standing === 'idle' ? lastTurn?.endedAt : undefined;
  const since = atRest ?? launch?.since ?? watchedSince ?? session?.endedAt ?? run.createdAt;
  return { run, ...facts, standing, since };
}

function currentSession(store: Store, run: Run): Session | undefined {
  return store
    .find('session', { runId: run.id })
    .sort((a, b) => a.openedAt - b.openedAt)
    .at(-1);
}

/** Its agent runs outside Devam. */
export function isWatched({ standing, launch }: RunState): boolean {
  return standing === 'running' && !launch;
}

/** What a run waits for, or why it is not running. */
export function detailOf(state: RunState): Text | undefined {
  const { standing, launch, session, lastTurn } = state;
  if (isWatched(state)) return msg`Outside, watch only. Quit it there, and it can be continued here.`;
  const { resumesAt } = state.run;
  if (resumesAt !== undefined && standing !== 'waiting')
    return msg`It has hit its usage limit, and goes on by itself at ${timeOf(resumesAt)}. Or hand it off now.`;
  if (standing === 'interrupted') return msg`Its process was ended from outside. Continue takes it up again.`;
  const failure = session?.ending?.reason === 'failed' ? session.ending.detail : lastTurn?.failure?.message;
  const detail = standing === 'waiting' ? launch?.waitingFor : standing === 'failed' ? failure : undefined;
  return detail && recorded(detail);
}

/** Its check is running, or will the moment that it can. */
export function isChecking({ run, lastTurn, standing, queued }: RunState): boolean {
  // A message that only the person can let through, as past unsent text in the terminal, comes first.
  const isHeldUp = (standing === 'waiting' && queued > 0) || run.resumesAt !== undefined;
  return run.checkDue === 'now' && lastTurn?.state !== 'running' && !isHeldUp;
}

/** Of the runs in the directory of `run`, the one that holds its latest check. */
export function lastCheckIn(runs: Run[], { directory }: Run): Run | undefined {
  const checked = runs.filter((run) => run.check && run.directory === directory);
  return checked.sort((a, b) => (a.check?.endedAt ?? 0) - (b.check?.endedAt ?? 0)).at(-1);
}

export function checkMarkOf(state: RunState, runs: Run[]): CheckMark | undefined {
  if (state.run.role === 'review') return undefined;
  const { check, checkedFiles } = lastCheckIn(runs, state.run) ?? {};
  const last = check && { passed: check.passed, at: check.endedAt };
  if (isChecking(state) && state.queued === 0) return { state: 'running', ...last };
  return last && { state: !checkedFiles ? 'stale' : last.passed ? 'passed' : 'failed', ...last };
}

/** A run's gauges, without the windows that have reset since its agent reported them. */
export function currentGauges({ gauges }: Run, now: number): Gauges | undefined {
  return (
    gauges && {
      context: gauges.context,
      windows: gauges.windows?.filter(({ resetsAt = Infinity }) => resetsAt > now),
    }
  );
}

export function agentNameOf({ project }: TaskContext, run: Run): string {
  return recordedAgent(project.entry(), run.agent).name;
}

export function runsOf({ project, task }: TaskContext): Run[] {
  return project.store.find('run', { taskId: task.id }, { order: 'number' });
}

/** Where a bare follow-up goes: the work run that was started, spoken to or kept last. Never a reviewer. */
export function currentRun(context: TaskContext, runs = runsOf(context)): Run | undefined {
  const workers = runs.filter(({ role }) => role === 'work');
  if (workers.length < 2) return workers[0];
  const chosenAt = ({ id, createdAt, keptAt = 0 }: Run) => {
    const [last] = context.project.store.pick(
      'message',
      ['sentAt'],
      { runId: id, automatic: null },
      { order: '-inserted', limit: 1 },
    );
    return Math.max(createdAt, keptAt, last?.sentAt ?? 0);
  };
  return workers
    .map((run) => ({ run, at: chosenAt(run) }))
    .sort((a, b) => a.at - b.at)
    .at(-1)?.run;
}

/** The run that took over the directory of `run`, by a hand-off or a retry. */
export function replacementOf(context: TaskContext, run: Run): Run | undefined {
  const runs = runsOf(context);
  const firstOf = (each: Run): Run => {
    const earlier = runs.find(({ id }) => id === each.follows?.runId);
    return each.role === 'work' && earlier?.directory === each.directory ? firstOf(earlier) : each;
  };
  const { id } = firstOf(run);
  const latest = currentRun(
    context,
    runs.filter((each) => firstOf(each).id === id),
  );
  return latest?.id === run.id ? undefined : latest;
}

/** The run with that number, or the current one when none is given. */
export function runNamed(context: TaskContext, number: number | undefined): Run {
  const runs = runsOf(context);
  const run = number === undefined ? currentRun(context, runs) : runs.find((each) => each.number === number);
  if (run) return run;
  const task = context.task.number;
  throw new DevamError(
    'not-found',
    number === undefined || runs.length === 0
      ? msg`Task #${task} has not been worked on yet. Continue it to start its first run.`
      : msg`Task #${task} has no run ${number}. It has ${counted(runs.length, 'run')}.`,
  );
}

/** The run with that number, or all of them when none is given. */
export function runsNamed(context: TaskContext, number: number | undefined): Run[] {
  return number === undefined ? runsOf(context) : [runNamed(context, number)];
}

/** The run whose changes `run` is about: the one it reviews, or itself. */
export function authorOf({ project }: TaskContext, run: Run): Run {
  return (run.role === 'review' && run.follows && project.store.get('run', run.follows.runId)) || run;
}
