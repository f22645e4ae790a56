import { limits } from '../../model/limits';
import type { Task } from '../../model/task';
import { cut } from '../../model/text';
import { labelOf } from '../../model/title';
import type { Held } from '../projects/open-project';
import { runsOf } from '../reading/runs-of';
import { checkNotes } from '../tasks/check-text';
import type { Operation } from '../work';
import type { Draft } from './draft';
import { handOver, numbersOf, receive } from './hand-over';
import { pointerTitle } from './leads-to';
import { repeated, settle, tidy, unmerged, withBoth } from './tidy';
import type { Absorbed } from './tidy-log';

/** The merged task stays, archived, with its goal and notes and a title that points on. Its titles go to the other. */
export const mergeTasks: Operation<'tidy.merge'> = async (work, input) => {
  const entry = await withBoth(work, [input.task, input.into], async (from, to) => {
    const done = await repeated(work, input.id);
    if (done) return done;
    const giver = unmerged(from);
    const [source, target] = [giver.task, unmerged(to).task];
    const runs = runsOf(giver);
    const at = work.setting.now();
    return tidy(work, giver, (draft) => {
      handOver(draft, runs, target);
      receive(draft, target, source, at);
      return {
        kind: 'merge',
        id: input.id,
        from: source.number,
        task: target.number,
        summary: `Merged ${labelOf(source)} into ${labelOf(target)}.`,
        at,
        numbers: numbersOf(runs),
        receiver: target,
        ...absorb(draft, source, target, { at, withGoal: runs.length === 0 }),
      };
    });
  });
  return settle(work, entry);
};

/** Leaves `source`, whose runs have gone, as a redirect to `target`, which gets its titles and notes. */
export function absorb(
  draft: Draft,
  source: Task,
  target: Task,
  { at, withGoal }: { at: number; withGoal: boolean },
): Absorbed {
  const known = [target.title, ...target.formerTitles];
  const addedTitles = [...source.formerTitles, source.title].filter((title) => !known.includes(title));
  const addedNotes = notesFrom(source, target, { withGoal });
  draft.amend('task', target, {
    formerTitles: [...target.formerTitles, ...addedTitles],
    notes: target.notes + addedNotes,
  });
  draft.amend('task', source, {
    mergedInto: target.number,
    title: pointerTitle(target.number),
    titledBy: 'person',
    formerTitles: [],
    status: 'archived',
    closedAt: at,
  });
  return { giver: source, addedTitles, addedNotes };
}

/** Gives back what `unmove` does not: the merged task's name and standing. Notes that were edited since stay as they are. */
export function unmerge(draft: Draft, entry: Absorbed, home: Held, away: Held): void {
  draft.amend('task', home.task, { closedAt: undefined, mergedInto: undefined, ...entry.giver });
  const { notes, formerTitles } = away.task;
  const at = notes.lastIndexOf(entry.addedNotes);
  draft.amend('task', away.task, {
    formerTitles: formerTitles.filter((title) => !entry.addedTitles.includes(title)),
    notes: at < 0 ? notes : notes.slice(0, at) + notes.slice(at + entry.addedNotes.length),
  });
}

/** What to append to the target's notes. A goal that no run has been given is in no message, so it comes too. */
export function notesFrom(source: Task, target: Task, { withGoal }: { withGoal: boolean }): string {
  const texts = [withGoal ? cut(source.goal, limits.notesLength / 4) : '', source.notes].filter((text) =>
    text.trim(),
  );
  if (texts.length === 0) return '';
  const added = `${target.notes ? '\n\n' : ''}From ${labelOf(source)}:\n${texts.join('\n\n')}`;
  checkNotes(target.notes + added);
  return added;
}
