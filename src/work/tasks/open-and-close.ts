import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import { labelOf, titleFrom, type Task } from '../../model/task';
import { oneLine } from '../../model/text';
import { put } from '../../store/change';
import { baseIn } from '../changes/make-worktree';
import { unappliedWarning } from '../changes/task-changes';
import { stopSetup } from '../changes/worktree-setup';
import { namedAgent } from '../core/agents';
import { checkMessage } from '../core/check-text';
import { requireReachable } from '../core/connections';
import { ownEnvironment } from '../core/environments';
import { projectAt } from '../core/find-project';
import { runsOf } from '../core/run-state';
import { dropFocus, freshTask, moveFocus, seenChanges, withTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { heldWarning, prepareMessage } from '../runs/messages';
import { reportSent } from '../runs/report-sent';
import { chooseOptions, profileNamed } from '../runs/run-options';
import { firstAgent, firstPlace, startRun } from '../runs/start-run';
import { stopRuns } from '../runs/stop-runs';

export const createTask: Operation<'task.create'> = async (work, input, connection) => {
  const { prompt = '' } = input;
  if (input.prompt !== undefined || !input.start) checkMessage(prompt);
  const { entry, checkout } = await projectAt(work, input.directory);
  const project = await work.projects.open(entry.id);
  const named = input.agent ?? profileNamed(entry, input.profile).agent;
  const agent = named === undefined ? await firstAgent(work, entry) : namedAgent(entry, named);
  const { options, warnings } = await chooseOptions(work, entry, { ...input, agent }, connection.caller);
  if (input.start) requireReachable(agent, connection.caller);
  // Refused before it is written down, since a task that needs an impossible worktree could never start.
  if (input.worktree) await baseIn(checkout, ownEnvironment());

  if (!input.start && input.attachments?.length)
    throw new DevamError(
      'bad-input',
      msg`A task that is only written down takes no attachments. Attach them when you start it.`,
    );

  const now = work.options.now();
  const task: Task = project.store.get('task', input.id) ?? {
    id: input.id,
    number: work.projects.catalog.nextTaskNumber(),
    title: input.issue ? oneLine(input.issue.title, limits.titleLength) : titleFrom(prompt),
    titledBy: input.issue ? 'issue' : 'prompt',
    issue: input.issue,
    formerTitles: [],
    goal: prompt,
    notes: '',
    status: 'open',
    directory: checkout,
    agent: options ? agent.id : named,
    options,
    apart: input.worktree || undefined,
    createdAt: now,
    touchedAt: now,
  };
  const context = { project, task };
  const draft = { id: input.id, text: prompt, route: String(msg`a new task`), uploads: input.attachments };
  // Before the task is recorded, so that a bad attachment leaves none behind.
  const words = draft.uploads?.length
    ? await prepareMessage(context, { agent, directory: checkout, words: draft }, connection.caller)
    : draft;
  project.commit(task, [put('task', task)]);
  // Writing something down for later must not draw the next follow-up away from the work at hand.
  if (input.start || !(await isAtWork(work))) moveFocus(work, task, undefined, now);
  if (!input.start) return { task: task.number, summary: msg`Wrote down ${labelOf(task)}.`, warnings };

  const plan = { agent, place: firstPlace(task), words };
  const sent = await reportSent(work, context, () => startRun(work, context, plan, connection));
  return { ...sent, warnings: [...warnings, ...sent.warnings] };
};

async function isAtWork(work: Work): Promise<boolean> {
  const focus = await work.projects.findTask(work.person.get().focus?.task ?? 0);
  return focus?.task.status === 'open' && runsOf(focus).length > 0;
}

export const setStatus: Operation<'task.status'> = (work, { task: number, status }) => {
  if (status !== 'open') stopSetup(work, number);
  return withTask(work, number, async (context) => {
    if (context.task.status === status) return { warnings: [] };
    const closing = status !== 'open';
    if (closing) await stopRuns(work, context, runsOf(context));
    const now = work.options.now();
    const task = freshTask(context);
    const closedAt = closing ? (task.closedAt ?? now) : undefined;
    context.project.commit(task, [
      put('task', { ...task, status, closedAt, touchedAt: now }),
      ...(closing ? seenChanges(context, runsOf(context)) : []),
    ]);
    if (status === 'archived') dropFocus(work, task);
    const unapplied = unappliedWarning(context);
    const warnings = [...(unapplied ? [unapplied] : []), ...heldWarning(context)];
    return { warnings: closing ? warnings : [] };
  });
};
