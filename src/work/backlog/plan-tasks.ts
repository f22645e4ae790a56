import { counted, msg } from '../../i18n/phrase';
import { stepsOfPlan } from '../../memory/plan-steps';
import { DevamError } from '../../model/errors';
import type { Task } from '../../model/task';
import { put } from '../../store/change';
import type { TaskContext } from '../core/projects';
import { agentNameOf } from '../core/run-state';
import { followRedirects } from '../core/task-state';
import type { Operation } from '../core/work';
import { newTask } from '../tasks/create-task';
import { idFrom } from './start-queued';

export const listPlanSteps: Operation<'plan.steps'> = async (work, { task }) =>
  approvedPlan(followRedirects(await work.projects.task(task)))?.steps ?? [];

/** A step's task has an id that comes from its plan, so no step is written down twice. */
export const planToTasks: Operation<'plan.toTasks'> = async (work, { task: number, steps: chosen }) => {
  const context = followRedirects(await work.projects.task(number));
  const { project, task: source } = context;
  const plan = approvedPlan(context);
  if (!plan) throw new DevamError('not-found', msg`#${number} has no approved plan.`);
  const { approval, run, steps } = plan;
  if (steps.length === 0)
    throw new DevamError('not-found', msg`The plan of #${number} has no list of steps.`);
  const unknown = chosen?.find((step) => step > steps.length);
  if (unknown || chosen?.length === 0)
    throw new DevamError('bad-input', msg`Choose among the steps from 1 to ${steps.length}.`);

  const tasks: Task[] = [];
  for (const [at, goal] of steps.entries()) {
    if (chosen && !chosen.includes(at + 1)) continue;
    const id = idFrom(approval.id, at);
    const { directory, addDirs, apart, untilGreen } = source;
    tasks.push(
      project.store.get('task', id) ??
        newTask(work, {
          ...{ id, goal, directory, addDirs, apart, untilGreen },
          goalBy: agentNameOf(context, run),
          agent: run.agent,
          // The planning is done.
          options: run.options && {
            ...run.options,
            mode: run.options.mode === 'plan' ? undefined : run.options.mode,
          },
          from: source.id,
          after: tasks.at(-1)?.id,
        }),
    );
  }
  project.commit(
    undefined,
    tasks.map((task) => put('task', task)),
  );
  const numbers = tasks.map((task) => task.number);
  return {
    tasks: numbers,
    summary: msg`Wrote down ${counted(tasks.length, 'task')}, each after the one before: ${numbers.map((each) => `#${each}`).join(', ')}.`,
  };
};

function approvedPlan({ project: { store }, task }: TaskContext) {
  const approval = store
    .find('approval', { taskId: task.id, state: 'resolved' })
    .findLast(({ ask, answered }) => ask.kind === 'plan' && answered?.answer?.decision === 'allow');
  const run = approval && store.get('run', approval.runId);
  return run && approval.ask.kind === 'plan'
    ? { approval, run, steps: stepsOfPlan(approval.ask.plan) }
    : undefined;
}
