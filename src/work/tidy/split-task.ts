import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import type { Run } from '../../model/run';
import type { Task } from '../../model/task';
import { oneLine, plural } from '../../model/text';
import { labelOf, titleFrom } from '../../model/title';
import type { Turn } from '../../model/turn';
import { newId } from '../../platform/ids';
import type { Held } from '../projects/open-project';
import { runsOf } from '../reading/runs-of';
import { withTask } from '../tasks/with-task';
import type { Operation, Work } from '../work';
import { cutRun } from './cut-run';
import { handOver, numbersOf, withFollowers } from './hand-over';
import { workRun } from './move-run';
import { repeated, settle, tidy, unmerged } from './tidy';

/** The run goes on under a new task, and so do the runs that have followed it since that turn began. */
export const splitTask: Operation<'tidy.split'> = async (work, input) => {
  const entry = await withTask(work, input.task, async (held) => {
    const done = await repeated(work, input.id);
    if (done) return done;
    const giver = unmerged(held);
    const run = workRun(giver, input.run);
    const turn = turnNamed(giver, run, input.turn);
    const all = runsOf(giver);
    const going = withFollowers(
      all,
      [run.id],
      ({ createdAt }) => turn.number === 1 || createdAt > turn.startedAt,
    );
    if (turn.number === 1 && going.length === all.length) {
      const cause = `Splitting at turn 1 would leave nothing in #${input.task}.`;
      throw new DevamError('bad-input', `${cause} Name a later turn, or rename the task.`);
    }

    const task = taskFrom(work, giver, turn, input.title);
    return tidy(work, giver, (draft) => {
      draft.amend('task', task);
      handOver(draft, [run, ...going.filter(({ id }) => id !== run.id)], task);
      const staying = all.filter((each) => !going.includes(each));
      const cut = turn.number > 1 ? cutRun(draft, run, turn, staying) : { standIns: [] };
      const brief =
        cut.standIns.length > 0
          ? ` The conversation went with it; #${input.task} continues from its brief.`
          : '';
      return {
        kind: 'split',
        id: input.id,
        from: input.task,
        task: task.number,
        run: 1,
        summary: `Split #${input.task} at turn ${turn.number} of run ${run.number} into ${labelOf(task)}.${brief}`,
        at: task.touchedAt,
        numbers: numbersOf(going),
        laterId: run.id,
        ...cut,
      };
    });
  });
  return settle(work, entry);
};

function turnNamed({ project: { store }, task }: Held, run: Run, number: number): Turn {
  const turn = store.first('turn', { runId: run.id, number });
  if (turn) return turn;
  const turns = plural(store.count('turn', { runId: run.id }), 'turn');
  throw new DevamError(
    'not-found',
    `Run ${run.number} of #${task.number} has no turn ${number}. It has ${turns}.`,
  );
}

function taskFrom(work: Work, { project, task }: Held, turn: Turn, named: string | undefined): Task {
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
    createdAt: turn.startedAt,
    touchedAt: work.setting.now(),
    closedAt: task.closedAt,
  };
}
