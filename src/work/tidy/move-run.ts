import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import { plural } from '../../model/text';
import { labelOf } from '../../model/title';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed, runsOf } from '../reading/runs-of';
import type { Operation } from '../work';
import type { Draft } from './draft';
import { handOver, numbersOf, receive, withFollowers } from './hand-over';
import { absorb } from './merge-tasks';
import { repeated, settle, tidy, unmerged, withBoth } from './tidy';
import type { EntryOf } from './tidy-log';

/** A task that loses its last run becomes a redirect, as Continue would otherwise do its goal over again. */
export const moveRun: Operation<'tidy.move'> = async (work, input) => {
  const entry = await withBoth(work, [input.task, input.to], async (from, to) => {
    const done = await repeated(work, input.id);
    if (done) return done;
    const [giver, receiver] = [unmerged(from), unmerged(to)];
    const run = workRun(giver, input.run);
    const runs = withFollowers(runsOf(giver), [run.id]);
    const number = (runsOf(receiver).at(-1)?.number ?? 0) + 1 + runs.findIndex(({ id }) => id === run.id);
    const reviews = runs.length > 1 ? `, with ${plural(runs.length - 1, 'review')},` : '';
    const empties = runs.length === runsOf(giver).length;
    const redirect = empties ? ` #${input.task} has no other run, and now leads there.` : '';
    const at = work.setting.now();
    return tidy(work, giver, (draft) => {
      handOver(draft, runs, receiver.task);
      receive(draft, receiver.task, giver.task, at);
      return {
        kind: 'move',
        id: input.id,
        from: input.task,
        task: input.to,
        run: number,
        summary: `Moved run ${run.number} of #${input.task}${reviews} to ${labelOf(receiver.task)}, as run ${number}.${redirect}`,
        at,
        numbers: numbersOf(runs),
        receiver: receiver.task,
        emptied: empties ? absorb(draft, giver.task, receiver.task, { at, withGoal: false }) : undefined,
      };
    });
  });
  return settle(work, entry);
};

/** Takes the runs back, with whatever turns and reviews they have had since. */
export function unmove(draft: Draft, entry: EntryOf<'move' | 'merge'>, home: Held, away: Held): Run[] {
  const runs = withFollowers(runsOf(away), Object.keys(entry.numbers));
  handOver(draft, runs, home.task, entry.numbers);
  const { status, closedAt, touchedAt } = entry.receiver;
  const staying = runsOf(away).filter(({ id }) => !runs.some((run) => run.id === id));
  const unused = away.task.touchedAt === entry.at && !anyLive(draft, staying);
  if (unused) draft.amend('task', away.task, { status, closedAt, touchedAt });
  return runs;
}

export function anyLive({ store }: Draft, runs: Run[]): boolean {
  return store.count('launch', { runId: runs.map(({ id }) => id) }) > 0;
}

/** A review is about another run's changes, and goes only where that run goes. */
export function workRun(held: Held, number: number | undefined): Run {
  const run = runNamed(held, number);
  const author = authorOf(held, run);
  if (author.id === run.id) return run;
  const cause = `Run ${run.number} of #${held.task.number} is a review of run ${author.number}, and stays with it.`;
  throw new DevamError('bad-input', `${cause} Name run ${author.number} instead.`);
}
