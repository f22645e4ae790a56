import type { Caller } from '../../../contract/operations/callers';
import { DevamError } from '../../../model/errors';
import type { Run } from '../../../model/run';
import { projectAt } from '../../core/find-project';
import type { OpenProject, TaskContext } from '../../core/projects';
import { nameOfRun } from '../../core/prose';
import type { Work } from '../../core/work';
import { labelForAgents } from '../../memory/brief';
import { launchIdOf } from '../../runs/run-token';

/** An agent, and the one project that it can reach. */
interface McpCaller {
  project: OpenProject;
  /** Absent for a client of `devam mcp`. */
  run?: Run;
}

/** It is worked out for every request, so a token stops working when its launch ends. */
export async function resolveMcpCaller(work: Work, { runToken, directory }: Caller): Promise<McpCaller> {
  if (runToken === undefined && directory !== undefined)
    return { project: await work.projects.open((await projectAt(work, directory)).entry.id) };

  const launchId = launchIdOf(work, runToken ?? '');
  for (const project of launchId ? await work.projects.all() : []) {
    const launch = project.store.get('launch', launchId ?? '');
    const run = launch && project.store.get('run', launch.runId);
    if (run) return { project, run };
  }
  throw new DevamError('refused', "This token belongs to no live run, so Devam's tools are closed to it.");
}

/** The task that a request is about. `own` is the caller's run, when it is one of that task's. */
export async function resolveTask(work: Work, caller: Caller, number: number | undefined) {
  const { project, run } = await resolveMcpCaller(work, caller);
  const { store } = project;
  const home = run && store.get('task', run.taskId);
  const task = number === undefined ? home : store.first('task', { number });
  if (!task) throw number === undefined ? taskRequiredError(project) : taskNotFoundError(project, number);
  const context: TaskContext = { project, task };
  const own = run?.taskId === task.id ? run : undefined;
  const origin = own || !home ? '' : ` of #${home.number}`;
  const name = run
    ? `${nameOfRun(project, run)}${origin}`
    : `${caller.name ?? 'an MCP client'} (outside Devam)`;
  return { context, own, name };
}

function taskRequiredError(project: OpenProject): DevamError {
  const open = project.store.find('task', { status: 'open' }, { order: '-number', limit: 10 });
  const known =
    open.length > 0
      ? `The latest open ones: ${open.map((task) => labelForAgents({ project, task })).join('; ')}.`
      : 'None is open.';
  return new DevamError('bad-input', `Give the task's number. ${known}`);
}

/** Another project's task gets this too, so that a caller cannot learn that it exists. */
function taskNotFoundError(project: OpenProject, number: number): DevamError {
  return new DevamError('not-found', `${project.entry().name} has no task #${number}.`);
}
