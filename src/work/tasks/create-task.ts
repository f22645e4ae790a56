import { accessOf, timeZoneOf, type Caller } from '../../contract/operations/callers';
import { joined, msg, type Phrase } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import { labelOf, titleFrom, type Task } from '../../model/task';
import { oneLine } from '../../model/text';
import { put } from '../../store/change';
import { checkAddDirs } from '../changes/added-directories';
import { baseIn } from '../changes/make-worktree';
import { namedAgent } from '../core/agents';
import { checkMessage } from '../core/check-text';
import { requireReachable } from '../core/connections';
import { ownEnvironment } from '../core/environments';
import { projectAt } from '../core/find-project';
import type { OpenProject, TaskContext } from '../core/projects';
import { runsOf } from '../core/run-state';
import { followRedirects, moveFocus } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { prepareMessage } from '../runs/messages';
import { reportSent } from '../runs/report-sent';
import { chooseOptions, profileNamed } from '../runs/run-options';
import { firstAgent, firstPlace, startRun } from '../runs/start-run';
import { readTimes } from './times';
import { StartGate } from './waiting';

type Request = Parameters<Operation<'task.create'>>[1];

/** More than anyone will go through, and a stop to an agent in a loop. */
const mostProposals = 50;
/** An agent can propose tasks by the dozen. While this many wait, the next interrupt nobody. */
const mostAnnounced = 5;

export const createTask: Operation<'task.create'> = async (work, input, connection) => {
  const { caller } = connection;
  const { prompt = '', issue } = input;
  const isDeferred = (input.after ?? input.at ?? input.every) !== undefined;
  const startsNow = input.start && !isDeferred && !caller.insideRun;
  if (input.prompt !== undefined || !startsNow) checkMessage(prompt);
  // The person accepts a proposal by its goal, and would not have seen them.
  if (caller.insideRun && input.attachments?.length)
    throw new DevamError('bad-input', msg`A proposal takes no attachments. Name the file's path instead.`);

  const { entry, checkout } = await projectAt(work, input.directory);
  const project = await work.projects.open(entry.id);
  const named = input.agent ?? profileNamed(entry, input.profile).agent;
  const agent = named === undefined ? await firstAgent(work, entry) : namedAgent(entry, named);
  const { options, warnings } = await chooseOptions(work, entry, { ...input, agent }, caller);
  if (input.start) requireReachable(agent, caller);
  if (input.untilGreen) requireCheck(project);
  // Refused before it is written down, since a task that needs an impossible worktree could never start.
  if (input.worktree) await baseIn(checkout, ownEnvironment());
  const addDirs = await checkAddDirs(input.addDirs, checkout, caller);
  const conditions = await conditionsOf(work, project, input, caller);

  const words = { id: input.id, text: prompt, route: String(msg`a new task`) };
  const withFiles = { agent, directory: checkout, words: { ...words, uploads: input.attachments } };
  const { task, isNew } = await project.contents.whileRecording(async () => {
    // Before the task is recorded, so that a bad attachment leaves none behind.
    const { attachments } = input.attachments?.length
      ? await prepareMessage({ project }, withFiles, caller)
      : {};
    const repeated = project.store.get('task', input.id);
    const task =
      repeated ??
      newTask(work, {
        id: input.id,
        goal: prompt,
        directory: checkout,
        addDirs,
        attachments,
        ...(issue && { issue, title: oneLine(issue.title, limits.titleLength), titledBy: 'issue' }),
        agent: options ? agent.id : named,
        options,
        apart: input.worktree || undefined,
        untilGreen: input.untilGreen || undefined,
        ...conditions,
        ...(input.start && isDeferred && { queued: 'alone', queuedOn: caller.channel }),
        ...(caller.insideRun && proposalBy(project, String(msg`an agent, through the command line`))),
      });
    project.commit(task, [put('task', task)]);
    return { task, isNew: !repeated };
  });
  const context = { project, task };
  const now = work.options.now();
  if (!startsNow) {
    if (task.proposed && isNew) announceProposal(work, context);
    const summary = describeWrittenDown(context, now);
    // Writing something down for later must not draw the next follow-up away from the work at hand.
    if (!task.queued && !task.proposed && !(await hasTaskInFocus(work)))
      moveFocus(work, task, undefined, now);
    return { task: task.number, summary, warnings };
  }

  moveFocus(work, task, undefined, now);
  const plan = { agent, place: firstPlace(task), words };
  const sent = await reportSent(work, context, () => startRun(work, context, plan, connection));
  return { ...sent, warnings: [...warnings, ...sent.warnings] };
};

/** An open task under the next number, for the caller to commit. */
export function newTask(work: Work, fields: Pick<Task, 'id' | 'goal' | 'directory'> & Partial<Task>): Task {
  const now = work.options.now();
  return {
    number: work.projects.catalog.nextTaskNumber(),
    title: titleFrom(fields.goal),
    titledBy: 'prompt',
    formerTitles: [],
    notes: '',
    status: 'open',
    createdAt: now,
    touchedAt: now,
    ...fields,
  };
}

/** What makes a task an agent's proposal, which waits for the person. */
export function proposalBy({ store }: OpenProject, agentName: string): Partial<Task> {
  if (store.count('task', { status: 'open', proposed: true }) >= mostProposals)
    throw new DevamError(
      'too-large',
      msg`${mostProposals} proposed tasks already wait for an answer. Put it in your reply instead.`,
    );
  return { proposed: true, goalBy: agentName, queued: undefined, queuedOn: undefined };
}

export function announceProposal(work: Work, context: TaskContext): void {
  const { project, task } = context;
  if (project.store.count('task', { status: 'open', proposed: true }) <= mostAnnounced)
    work.notices.tell(context, undefined, new StartGate(project).describe(task).text);
}

export function requireCheck(project: OpenProject): void {
  const { name, settings } = project.entry();
  if (!settings.check)
    throw new DevamError(
      'bad-input',
      msg`${name} has no check to get green. Set devam.check to a command, such as "npm test".`,
    );
}

/** The task that one of `project` can be made to wait for. */
export async function predecessorNamed(work: Work, project: OpenProject, number: number): Promise<Task> {
  const { project: its, task } = followRedirects(await work.projects.task(number));
  if (its.id !== project.id)
    throw new DevamError(
      'bad-input',
      msg`#${number} is a task of ${its.entry().name}. A task can only follow one of its own project.`,
    );
  if (task.repeats)
    throw new DevamError(
      'bad-input',
      msg`#${number} repeats, so it is never done. Name a task that it started.`,
    );
  return task;
}

async function conditionsOf(
  work: Work,
  project: OpenProject,
  { after, at, every, timeZone }: Request,
  caller: Caller,
): Promise<Pick<Task, 'after' | 'startsAt' | 'repeats'>> {
  if ((at ?? every) !== undefined && accessOf(caller) === 'run')
    throw new DevamError('refused', msg`From inside a run a task can only be proposed, with no time.`);
  if (after !== undefined && every !== undefined)
    throw new DevamError('bad-input', msg`A task that repeats cannot also wait for another task.`);
  const clocks = { now: work.options.now(), timeZone: timeZone ?? timeZoneOf(caller) };
  return {
    ...(await readTimes({ at, every }, clocks)),
    after: after === undefined ? undefined : (await predecessorNamed(work, project, after)).id,
  };
}

function describeWrittenDown({ project, task }: TaskContext, now: number): Phrase {
  if (task.proposed)
    return msg`Proposed ${labelOf(task)}. From inside a run nothing starts: it waits for the person.`;
  const { state, text } = new StartGate(project, now).describe(task);
  return joined([msg`Wrote down ${labelOf(task)}.`, state !== 'written' && text]);
}

async function hasTaskInFocus(work: Work): Promise<boolean> {
  const focus = await work.projects.findTask(work.person.get().focus?.task ?? 0);
  return focus?.task.status === 'open' && runsOf(focus).length > 0;
}
