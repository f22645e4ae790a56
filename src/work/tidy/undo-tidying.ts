import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import { isAtWork } from '../../model/session';
import type { TaskContext } from '../core/projects';
import { readRun, runsOf } from '../core/run-state';
import { freshTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { stopRuns } from '../runs/stop-runs';
import { tidyLog, type Entry, type EntryOf } from '../tasks/tidy-log';
import { transferFacts, transferRuns, type Draft } from './draft';
import { anyLive, notesFrom, unmerge, unmove } from './move-and-merge';
import { joinRuns } from './split-task';
import { afterTidying, commitTidying, describeTidying, findTidying, withBothTasks } from './tidy';

export const listTidyings: Operation<'tidy.list'> = async (work, { task }) => {
  const entries = (await undoable(work)).filter((entry) => task === undefined || involves(entry, task));
  return Promise.all(entries.reverse().map((entry) => describeTidying(work, entry)));
};

/** It works on the record as it is now, and puts back no old copy of it, so nothing that happened since is lost. */
export const undoTidying: Operation<'tidy.undo'> = async (work, { id }, { caller }) => {
  const known = await findTidying(work, id);
  if (!known) throw new DevamError('not-found', msg`Devam has no record of that move, split or merge.`);
  if (known.undoneAt !== undefined) return describeTidying(work, known);

  const undone = await withBothTasks(work, caller, [known.task, known.from], async (there, back) => {
    const entry = (await findTidying(work, id)) ?? known;
    if (entry.undoneAt !== undefined) return entry;
    await checkLatest(work, entry);
    if (entry.kind === 'split') await endEarlierSide(work, back, entry);

    const [home, away] = [
      { ...back, task: freshTask(back) },
      { ...there, task: freshTask(there) },
    ];
    return commitTidying(work, away, (draft) => {
      const runs =
        entry.kind === 'split' ? unsplit(draft, entry, home, away) : unmove(draft, entry, home, away);
      if (entry.kind !== 'merge' && runs.length === 0) throw cannotUndoError(entry);
      const redirection = entry.kind === 'move' ? entry.emptied : entry.kind === 'merge' ? entry : undefined;
      if (redirection) unmerge(draft, redirection, home, away);
      if (anyLive(draft, runs)) draft.amend('task', home.task, { status: 'open', closedAt: undefined });
      return { ...entry, undoneAt: work.options.now() };
    });
  }).catch(async (error: unknown) => {
    // The same request, sent twice at once: the first has removed the task that the split made.
    const entry = await findTidying(work, id);
    if (entry?.undoneAt === undefined) throw error;
    return entry;
  });
  return afterTidying(work, undone);
};

/** Everything in the new task goes back, its notes and memory too, and the task itself is removed. */
function unsplit(draft: Draft, entry: EntryOf<'split'>, home: TaskContext, away: TaskContext): Run[] {
  const runs = runsOf(away);
  const later = runs.find(({ id }) => id === entry.laterId);
  const earlier = runsOf(home).find(({ id }) => id === entry.earlierId);
  if (!later || (entry.earlierId && !earlier)) throw cannotUndoError(entry);
  transferRuns(draft, runs, home.task, entry.numbers);
  transferFacts(draft, away.task, home.task);
  if (earlier) joinRuns(draft, earlier, later, entry);
  draft.amend('task', home.task, {
    notes: home.task.notes + notesFrom(away.task, home.task, { withGoal: false }),
    touchedAt: Math.max(home.task.touchedAt, away.task.touchedAt === entry.at ? 0 : away.task.touchedAt),
  });
  draft.remove('task', away.task.id);
  return runs;
}

/** A run has one process, so the earlier side's must end before the two are joined. */
async function endEarlierSide(work: Work, home: TaskContext, { earlierId }: EntryOf<'split'>): Promise<void> {
  const earlier = runsOf(home).find(({ id }) => id === earlierId);
  if (!earlier) return;
  const { launch, standing } = readRun(home.project.store, earlier);
  if (!launch) return;
  if (isAtWork({ standing })) {
    throw new DevamError(
      'conflict',
      msg`Run ${earlier.number} of #${home.task.number} is at work, and undoing the split would end it. Wait for it or stop it, then undo.`,
    );
  }
  await stopRuns(work, home, [earlier]);
}

async function undoable(work: Work): Promise<Entry[]> {
  const done = (await tidyLog(work).entries()).filter(({ undoneAt }) => undoneAt === undefined);
  const projects = await work.projects.all();
  return done.filter(({ from, task }) =>
    projects.some(({ store }) => store.count('task', { number: [from, task] }) === 2),
  );
}

async function checkLatest(work: Work, entry: Entry): Promise<void> {
  const last = (await undoable(work)).findLast(
    (each) => involves(each, entry.from) || involves(each, entry.task),
  );
  if (!last || last.id === entry.id) return;
  const { summary } = await describeTidying(work, last);
  throw new DevamError('conflict', msg`Undo the later change first: ${summary}`);
}

const involves = ({ from, task }: Entry, number: number) => from === number || task === number;

const cannotUndoError = ({ task }: Entry) =>
  new DevamError('conflict', msg`That cannot be undone: what went to #${task} is no longer there.`);
