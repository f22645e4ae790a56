import { counted, msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import type { RecordOf } from '../../model/records';
import type { Run } from '../../model/run';
import { labelOf, titleFrom, type Task } from '../../model/task';
import { oneLine } from '../../model/text';
import type { Turn } from '../../model/turn';
import { newId } from '../../platform/ids';
import type { TaskContext } from '../core/projects';
import { readRun, runsOf } from '../core/run-state';
import { withTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import type { EntryOf } from '../tasks/tidy-log';
import { numbersOf, parts, transferFacts, transferRuns, withFollowers, type Draft, type Part } from './draft';
import { workRun } from './move-and-merge';
import { afterTidying, commitTidying, findTidying, requireUnmerged } from './tidy';

/** The run goes on under a new task, and so do the runs that have followed it since that turn began. */
export const splitTask: Operation<'tidy.split'> = async (work, input) => {
  const entry = await withTask(work, input.task, async (context) => {
    const done = await findTidying(work, input.id);
    if (done) return done;
    const giver = requireUnmerged(context);
    const run = workRun(giver, input.run);
    const turn = turnNamed(giver, run, input.turn);
    const all = runsOf(giver);
    const going = withFollowers(
      all,
      [run.id],
      ({ createdAt }) => turn.number === 1 || createdAt > turn.startedAt,
    );
    if (turn.number === 1 && going.length === all.length) {
      throw new DevamError(
        'bad-input',
        msg`Splitting at turn 1 would leave nothing in #${input.task}. Name a later turn, or rename the task.`,
      );
    }

    const task = taskFrom(work, giver, turn, input.title);
    return commitTidying(work, giver, (draft) => {
      draft.amend('task', task);
      transferRuns(draft, [run, ...going.filter(({ id }) => id !== run.id)], task);
      transferFacts(draft, giver.task, task, { createdAt: { from: turn.startedAt } });
      const staying = all.filter((each) => !going.includes(each));
      const cut = turn.number > 1 ? cutRun(draft, run, turn, staying) : { standIns: [] };
      return {
        kind: 'split',
        id: input.id,
        from: input.task,
        task: task.number,
        run: 1,
        at: task.touchedAt,
        numbers: numbersOf(going),
        laterId: run.id,
        ...cut,
      };
    });
  });
  return afterTidying(work, entry);
};

function turnNamed({ project: { store }, task }: TaskContext, run: Run, number: number): Turn {
  const turn = store.first('turn', { runId: run.id, number });
  if (turn) return turn;
  const turns = counted(store.count('turn', { runId: run.id }), 'turn');
  throw new DevamError(
    'not-found',
    msg`Run ${run.number} of #${task.number} has no turn ${number}. It has ${turns}.`,
  );
}

function taskFrom(work: Work, { project, task }: TaskContext, turn: Turn, named: string | undefined): Task {
  const prompts = project.store.pick('message', ['text'], { runId: turn.runId, turnId: turn.id });
  const title = oneLine(named ?? '', limits.titleLength);
  const goal = prompts.find(({ text }) => text.trim())?.text ?? (title || `The rest of ${labelOf(task)}`);
  return {
    id: newId(),
    number: work.projects.catalog.nextTaskNumber(),
    title: title || titleFrom(goal),
    // The agent titles its whole conversation, which began on the old topic, so it must not name this task.
    titledBy: 'person',
    formerTitles: [],
    goal,
    notes: '',
    status: task.status,
    directory: task.directory,
    addDirs: task.addDirs,
    createdAt: turn.startedAt,
    touchedAt: work.options.now(),
    closedAt: task.closedAt,
  };
}

type Cut = Pick<EntryOf<'split'>, 'earlierId' | 'standIns'>;

/**
 * Leaves what came before `first` in the run's old task, as a run of its own with the old number. The later part keeps
 * the run's id, its process and its conversation, whose last words are on the new topic.
 */
function cutRun(draft: Draft, run: Run, first: Turn, staying: Run[]): Cut {
  // What is still to happen to the run happens to the part that goes on.
  const pending = { resumesAt: undefined, checkDue: undefined, checkedFiles: undefined };
  const earlier: Run = { ...run, ...pending, id: newId(), totals: undefined };
  draft.amend('run', earlier);
  draft.amend('run', run, { totals: undefined });
  repoint(draft, staying, run, earlier);

  const turns = draft.partsOf('turn', run);
  const early = new Set(turns.filter(({ number }) => number < first.number).map(({ id }) => id));
  const latePaths = new Set(
    draft.partsOf('file', run).flatMap(({ turnId, path }) => (early.has(turnId) ? [] : path)),
  );
  const before = (time: number) => time < first.startedAt;
  const leave = <K extends Part>(kind: K, stays: (part: RecordOf<K>) => boolean) => {
    for (const part of draft.partsOf(kind, run).filter(stays)) draft.give(kind, part, earlier);
  };
  leave('turn', ({ id }) => early.has(id));
  leave('file', ({ turnId }) => early.has(turnId));
  leave('fact', ({ turnId, createdAt }) => (turnId ? early.has(turnId) : before(createdAt)));
  leave('message', ({ turnId, state, sentAt }) =>
    turnId ? early.has(turnId) : state !== 'queued' && before(sentAt),
  );
  leave('approval', ({ state, askedAt }) => (state === 'resolved' || state === 'expired') && before(askedAt));
  leave('finding', ({ reviewerId, origin, createdAt }) =>
    reviewerId ? staying.some(({ id }) => id === reviewerId) : origin !== undefined || before(createdAt),
  );
  leave(
    'revert',
    ({ createdAt, files }) => before(createdAt) || !files.some(({ path }) => latePaths.has(path)),
  );
  for (const turn of turns.filter(({ id }) => !early.has(id)))
    draft.amend('turn', turn, { number: turn.number - first.number + 1 });

  const standIns: Cut['standIns'] = [];
  const current = readRun(draft.store, run).session;
  for (const session of draft.partsOf('session', run)) {
    const ofSession = turns.filter(({ sessionId }) => sessionId === session.id);
    const own = ofSession.filter(({ id }) => early.has(id));
    if (own.length === 0) continue;
    if (own.length === ofSession.length && session.id !== current?.id) {
      draft.give('session', session, earlier);
      continue;
    }
    // With no provider's id it can never be resumed, so no two runs hold one conversation.
    const { createdAt, openedAt } = session;
    const id = newId();
    draft.amend('session', {
      id,
      runId: earlier.id,
      state: 'stopped',
      createdAt,
      openedAt,
      endedAt: first.startedAt,
    });
    for (const turn of own) draft.amend('turn', turn, { sessionId: id });
    standIns.push({ id, of: session.id });
  }
  return { earlierId: earlier.id, standIns };
}

/** Makes one run of the two again, with the turns that either has had since, in order of time. `earlier` is not live. */
export function joinRuns(draft: Draft, earlier: Run, later: Run, { standIns }: Cut): void {
  const joined = { id: later.id, taskId: earlier.taskId };
  draft.amend('run', later, { number: earlier.number, totals: undefined });
  draft.remove('run', earlier.id);
  repoint(draft, draft.store.find('run', { taskId: earlier.taskId }), earlier, later);
  for (const { id } of standIns) draft.remove('session', id);
  for (const kind of parts) for (const part of draft.partsOf(kind, earlier)) draft.give(kind, part, joined);

  // The record takes a run's last turn for the one that may be running.
  const turns = [earlier, later].flatMap((run) =>
    draft.partsOf('turn', run).sort((a, b) => a.number - b.number),
  );
  const running = ({ state }: Turn) => Number(state === 'running');
  turns.sort((a, b) => running(a) - running(b) || a.startedAt - b.startedAt);
  turns.forEach((turn, index) => {
    const sessionId = standIns.find(({ id }) => id === turn.sessionId)?.of ?? turn.sessionId;
    draft.amend('turn', turn, { number: index + 1, sessionId });
  });

  const { launch, session } = readRun(draft.store, later);
  const other = readRun(draft.store, earlier).session;
  if (launch && session && other && other.openedAt > session.openedAt)
    draft.amend('session', session, { openedAt: other.openedAt + 1 });
}

function repoint(draft: Draft, runs: Run[], from: Run, to: Run): void {
  for (const run of runs) {
    if (run.follows?.runId === from.id)
      draft.amend('run', run, { follows: { ...run.follows, runId: to.id } });
  }
}
