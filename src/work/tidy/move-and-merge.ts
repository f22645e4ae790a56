import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import type { Run } from '../../model/run';
import { labelOf, type Task } from '../../model/task';
import { cut } from '../../model/text';
import { checkNotes } from '../core/check-text';
import type { TaskContext } from '../core/projects';
import { authorOf, runNamed, runsOf } from '../core/run-state';
import { redirectTitle } from '../core/task-state';
import type { Operation } from '../core/work';
import type { EntryOf, Redirection } from '../tasks/tidy-log';
import { numbersOf, touchReceiver, transferFacts, transferRuns, withFollowers, type Draft } from './draft';
import { afterTidying, commitTidying, findTidying, requireUnmerged, withBothTasks } from './tidy';

/** A task that loses its last run becomes a redirect, as Continue would otherwise do its goal over again. */
export const moveRun: Operation<'tidy.move'> = async (work, input, { caller }) => {
  const entry = await withBothTasks(work, caller, [input.task, input.to], async (from, to) => {
    const done = await findTidying(work, input.id);
    if (done) return done;
    const [giver, receiver] = [requireUnmerged(from), requireUnmerged(to)];
    const run = workRun(giver, input.run);
    const runs = withFollowers(runsOf(giver), [run.id]);
    const number = (runsOf(receiver).at(-1)?.number ?? 0) + 1 + runs.findIndex(({ id }) => id === run.id);
    const empties = runs.length === runsOf(giver).length;
    const at = work.options.now();
    return commitTidying(work, giver, (draft) => {
      transferRuns(draft, runs, receiver.task);
      touchReceiver(draft, receiver.task, giver.task, at);
      return {
        kind: 'move',
        id: input.id,
        from: input.task,
        task: input.to,
        run: number,
        at,
        numbers: numbersOf(runs),
        receiver: receiver.task,
        emptied: empties
          ? redirectTask(draft, giver.task, receiver.task, { at, withGoal: false })
          : undefined,
      };
    });
  });
  return afterTidying(work, entry);
};

/** Takes the runs back, with whatever turns and reviews they have had since. */
export function unmove(
  draft: Draft,
  entry: EntryOf<'move' | 'merge'>,
  home: TaskContext,
  away: TaskContext,
): Run[] {
  const runs = withFollowers(runsOf(away), Object.keys(entry.numbers));
  transferRuns(draft, runs, home.task, entry.numbers);
  const { status, closedAt, touchedAt, addDirs } = entry.receiver;
  draft.amend('task', away.task, { addDirs });
  const staying = runsOf(away).filter(({ id }) => !runs.some((run) => run.id === id));
  const unused = away.task.touchedAt === entry.at && !anyLive(draft, staying);
  if (unused) draft.amend('task', away.task, { status, closedAt, touchedAt });
  return runs;
}

export function anyLive({ store }: Draft, runs: Run[]): boolean {
  return store.count('launch', { runId: runs.map(({ id }) => id) }) > 0;
}

/** A review is about another run's changes, and goes only where that run goes. */
export function workRun(context: TaskContext, number: number | undefined): Run {
  const run = runNamed(context, number);
  const author = authorOf(context, run);
  if (author.id === run.id) return run;
  throw new DevamError(
    'bad-input',
    msg`Run ${run.number} of #${context.task.number} is a review of run ${author.number}, and stays with it. Name run ${author.number} instead.`,
  );
}

/** The merged task stays, archived, as a redirect. */
export const mergeTasks: Operation<'tidy.merge'> = async (work, input, { caller }) => {
  const entry = await withBothTasks(work, caller, [input.task, input.into], async (from, to) => {
    const done = await findTidying(work, input.id);
    if (done) return done;
    const giver = requireUnmerged(from);
    const [source, target] = [giver.task, requireUnmerged(to).task];
    const runs = runsOf(giver);
    // Its goal would go to the other's notes, which cannot hold files.
    if (runs.length === 0 && source.attachments?.length)
      throw new DevamError(
        'conflict',
        msg`#${source.number} has attachments that no agent has been given. Start it first, or send them to #${target.number} yourself.`,
      );
    const at = work.options.now();
    return commitTidying(work, giver, (draft) => {
      transferRuns(draft, runs, target);
      touchReceiver(draft, target, source, at);
      return {
        kind: 'merge',
        id: input.id,
        from: source.number,
        task: target.number,
        at,
        numbers: numbersOf(runs),
        receiver: target,
        ...redirectTask(draft, source, target, { at, withGoal: runs.length === 0 }),
      };
    });
  });
  return afterTidying(work, entry);
};

/** Leaves `source`, whose runs have gone, as a redirect to `target`, which gets its titles, notes and memory. */
function redirectTask(
  draft: Draft,
  source: Task,
  target: Task,
  { at, withGoal }: { at: number; withGoal: boolean },
): Redirection {
  const known = [target.title, ...target.formerTitles];
  const addedTitles = [...source.formerTitles, source.title].filter((title) => !known.includes(title));
  const addedNotes = notesFrom(source, target, { withGoal });
  const addedLinks = (['issue', 'pullRequest'] as const).filter((link) => source[link] && !target[link]);
  draft.amend('task', target, {
    ...Object.fromEntries(addedLinks.map((link) => [link, source[link]])),
    formerTitles: [...target.formerTitles, ...addedTitles],
    notes: target.notes + addedNotes,
  });
  draft.amend('task', source, {
    mergedInto: target.number,
    title: redirectTitle(target.number),
    titledBy: 'person',
    formerTitles: [],
    status: 'archived',
    closedAt: at,
    // A redirect never starts, and a pull request has one task.
    ...{ queued: undefined, startsAt: undefined, repeats: undefined, proposed: undefined },
    ...(addedLinks.includes('pullRequest') && { pullRequest: undefined }),
  });
  return {
    giver: source,
    addedLinks,
    addedTitles,
    addedNotes,
    factIds: transferFacts(draft, source, target),
  };
}

/** Undoes `redirectTask`. Notes that were edited since stay as they are, and a schedule comes back paused. */
export function unmerge(draft: Draft, entry: Redirection, home: TaskContext, away: TaskContext): void {
  draft.amend('task', home.task, { closedAt: undefined, mergedInto: undefined, ...entry.giver });
  for (const link of entry.addedLinks) {
    draft.amend('task', home.task, { [link]: away.task[link] });
    draft.amend('task', away.task, { [link]: undefined });
  }
  transferFacts(draft, away.task, home.task, { id: entry.factIds });
  const { notes, formerTitles } = away.task;
  const at = notes.lastIndexOf(entry.addedNotes);
  draft.amend('task', away.task, {
    formerTitles: formerTitles.filter((title) => !entry.addedTitles.includes(title)),
    notes: at < 0 ? notes : notes.slice(0, at) + notes.slice(at + entry.addedNotes.length),
  });
}

/** What to append to the target's notes. A goal that no run has been given is in no message, so it comes too. */
export function notesFrom(source: Task, target: Task, { withGoal }: { withGoal: boolean }): string {
  const goal = withGoal && !source.amendment?.forgotten ? (source.amendment?.text ?? source.goal) : '';
  const texts = [cut(goal, limits.notesLength / 4), source.notes].filter((text) => text.trim());
  if (texts.length === 0) return '';
  const added = `${target.notes ? '\n\n' : ''}From ${labelOf(source)}:\n${texts.join('\n\n')}`;
  checkNotes(target.notes + added);
  return added;
}
