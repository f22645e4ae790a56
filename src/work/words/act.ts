import type { Intent, Step } from '../../contract/intent';
import type { OperationName } from '../../contract/devam';
import { operations } from '../../contract/operations/all';
import { accessOf, timeZoneOf, type Caller } from '../../contract/operations/callers';
import type { Result } from '../../contract/result';
import { counted, joined, msg, type WithPhrases } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Upload } from '../../model/message';
import { RunOptions } from '../../model/run';
import { labelOf } from '../../model/task';
import { put } from '../../store/change';
import { stopWorking, workThrough } from '../backlog/edit-backlog';
import { checkNow } from '../checks/run-check';
import { namedAgent } from '../core/agents';
import { checkMessage } from '../core/check-text';
import type { Connection } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { currentRun, runsOf } from '../core/run-state';
import { followRedirects, freshTask } from '../core/task-state';
import type { Work } from '../core/work';
import { readIssue } from '../forge/issues';
import { openPullRequest } from '../forge/open-pull-request';
import { revert } from '../review/revert';
import { previousReviewer, reviewAgain } from '../review/review-again';
import { findingsToFix, sendFindings } from '../review/send-findings';
import { sendTo } from '../runs/continue-run';
import { followRun } from '../runs/follow-run';
import { heldWarning, holdWords } from '../runs/messages';
import { configure } from '../runs/run-options';
import { interrupt } from '../runs/stop-runs';
import { remember } from '../tasks/edit-memory';
import { createTask } from '../tasks/create-task';
import { setStatus } from '../tasks/open-and-close';
import { homeForNewTask, type Utterance } from './decide';
import { openFindingCount } from './describe-intent';
import { answerOf, recall, statusNow } from './recall';
import { startLater } from './start-later';
import { redirect, undo } from './take-back';

/** What is the same for every step of one request. */
export interface Request extends Omit<Utterance, 'text' | 'attachments'> {
  id: string;
  /** Why the words went where they did, as the record keeps it. */
  why?: string;
  attachments?: Upload[];
  /** The run was interrupted by the step before. */
  interrupted?: boolean;
}

export type Outcome = WithPhrases<Result>;

/** `undoneBy` puts back what the step replaced, which the record no longer holds. */
type Done = Outcome & { undoneBy?: Step };

/** Does one step. */
export async function act(
  work: Work,
  step: Exclude<Step, { action: 'step' }>,
  request: Request,
  connection: Connection,
): Promise<Done> {
  const { id, why, attachments, now, interrupted } = request;
  const { caller } = connection;
  requireAllowed(step, caller);
  if (
    attachments?.length &&
    !['continue', 'new', 'review', 'handoff', 'retry', 'rival'].includes(step.action)
  )
    throw new DevamError(
      'bad-input',
      msg`Attachments go only with a message for an agent, so nothing was done.`,
    );
  if ('instruction' in step && step.instruction !== undefined && !('issue' in step && step.issue))
    checkMessage(step.instruction);

  if (step.action === 'remember') {
    const { action, instruction: text, task, project } = step;
    return {
      action,
      ...(await remember(work, { id, task, project, forProject: false, text }, connection)),
    };
  }
  if (step.action === 'new') {
    const { action, instruction, issue, cron: every, worktree = false, start = true, project, ...how } = step;
    const { checkout: directory } = await homeForNewTask(work, request, project);
    const goal = issue
      ? await readIssue(work, { directory, issue, text: instruction || undefined }, connection)
      : { prompt: instruction };
    const input = { id, directory, worktree, start, every, attachments, ...how, ...goal };
    return { action, ...(await createTask(work, input as Parameters<typeof createTask>[1], connection)) };
  }
  if (step.action === 'backlog') {
    const project = (await homeForNewTask(work, request, step.project)).entry.id;
    const operation = step.work ? workThrough : stopWorking;
    const { tasks, summary } = await operation(work, { project, untilGreen: step.untilGreen }, connection);
    const listed = await Promise.all(tasks.map((task) => work.projects.task(task)));
    const items = listed.map(({ task }) => ({ task: task.number, text: labelOf(task) }));
    return { action: 'backlog', recall: answerOf(summary, [{ heading: '', items }]), summary };
  }
  if (step.action === 'recall' || step.action === 'status') {
    const answer =
      step.action === 'status'
        ? await statusNow(work, connection)
        : await recall(work, step, timeZoneOf(caller));
    return { ...step, recall: answer, summary: answer.heading };
  }

  const { action } = step;
  const context = followRedirects(await work.projects.task(step.task));
  const task = context.task.number;
  const label = labelOf(context.task);
  switch (action) {
    case 'continue': {
      const { run, takeBack, instruction: text = '' } = step;
      await chooseForFirstRun(work, context, step, connection);
      const options = { run, takeBack, words: { id, text, route: why }, attachments, now, interrupted };
      return { action, ...(await sendTo(work, context, options, connection)) };
    }
    case 'review':
    case 'handoff':
    case 'retry':
    case 'rival': {
      const { agent, instruction: text, options } = step;
      const again =
        action === 'review' && !options && !attachments
          ? previousReviewer(context, agent, step.run)
          : undefined;
      if (again)
        return { action, ...(await reviewAgain(work, { id, task, run: again.number, text }, connection)) };
      const run = action === 'review' ? step.run : undefined;
      const directory = action === 'retry' ? step.directory : 'same';
      return {
        action,
        ...(await followRun(
          work,
          { id, task, run, relation: action, agent, directory, text, options, attachments },
          connection,
        )),
      };
    }
    case 'stop':
      return stop(work, context, { id, text: step.instruction }, connection);
    case 'done': {
      const { warnings } = await setStatus(work, { task, status: 'done' }, connection);
      return { action, task, summary: joined([msg`Marked ${label} done.`, ...warnings]) };
    }
    case 'check': {
      const { passed, output } = await checkNow(work, { task }, connection);
      const summary = passed
        ? msg`The check of ${label} passes.`
        : joined([msg`The check of ${label} fails.`, output], '\n\n');
      return { action, task, summary, warnings: [] };
    }
    case 'pr': {
      const { summary, warnings } = await openPullRequest(work, { id, task }, connection);
      return { action, task, summary, warnings };
    }
    case 'configure': {
      const { options } = step;
      const before = (currentRun(context) ?? context.task).options;
      const { summary, warnings } = await configure(work, { task, options }, connection);
      const names = RunOptions.keyof().options.filter((name) => name in options);
      const replaced = Object.fromEntries(names.map((name) => [name, before?.[name] ?? null]));
      return { action, task, summary, warnings, undoneBy: { action, task, options: replaced } };
    }
    case 'schedule': {
      const { queued, startsAt } = context.task;
      await chooseForFirstRun(work, context, step, connection);
      const summary = await startLater(work, context, step.at, caller);
      return { action, task, summary, warnings: [], undoneBy: { action, task, at: queued && startsAt } };
    }
    case 'diff':
      return { action, task, summary: msg`The changes of ${label}.` };
    case 'findings': {
      const { instruction: text } = step;
      // The command line has no way to choose among them.
      if (text !== undefined || caller.channel === 'cli') {
        const findings = text === undefined ? findingsToFix(context).map((finding) => finding.id) : undefined;
        return {
          action: 'continue',
          ...(await sendFindings(work, { id, task, findings, text }, connection)),
        };
      }
      const open = counted(openFindingCount(context), 'open finding');
      return { action, task, summary: msg`${label} has ${open}. Choose which to send.` };
    }
    case 'redirect':
      return redirect(work, context, { ...step, id }, connection);
    case 'undo':
      return undo(work, context, step, connection);
    case 'revert': {
      const { summary } = await revert(work, { id, task, run: step.run, turn: step.turn }, connection);
      return { action, task, summary, warnings: [] };
    }
  }
}

/** The operation behind each step that not every caller of `words.say` may call. */
function guardOf(step: Step): OperationName | undefined {
  if (step.action === 'remember' || (step.action === 'undo' && step.of === 'remember'))
    return 'memory.remember';
  if (step.action === 'new') return step.issue ? 'issue.read' : undefined;
  const guards: Partial<Record<Step['action'], OperationName>> = {
    revert: 'revert',
    backlog: 'backlog.work',
    check: 'check.run',
    pr: 'pr.open',
    schedule: 'schedule.pause',
  };
  return guards[step.action];
}

/** Words must not open a way to what the operation itself denies a caller. */
export function requireAllowed(step: Step, caller: Caller): void {
  const [guard, access] = [guardOf(step), accessOf(caller)];
  if (!guard || access === 'desk' || operations[guard].access.includes(access)) return;
  throw new DevamError(
    'refused',
    access === 'run'
      ? msg`That cannot be done from inside a run. Do it from a terminal of your own.`
      : msg`That can only be done at the desk, in the editor or on the command line.`,
  );
}

/** "Start #5 with codex, plan first". */
async function chooseForFirstRun(
  work: Work,
  context: TaskContext,
  { agent, options }: Extract<Step, { action: 'continue' | 'schedule' }>,
  connection: Connection,
): Promise<void> {
  if (runsOf(context).length > 0) return;
  const task = freshTask(context);
  const named = agent && namedAgent(context.project.entry(), agent).id;
  // Another agent has other models.
  if (named && named !== task.agent)
    context.project.commit(task, [put('task', { ...task, agent: named, options: undefined })]);
  if (options) await configure(work, { task: task.number, options }, connection);
  context.task = freshTask(context);
}

/** Interrupts, and holds the remark that came with "stop", which must not set the agent going again. */
async function stop(
  work: Work,
  context: TaskContext,
  { id, text }: { id: string; text?: string },
  connection: Connection,
): Promise<Outcome> {
  const label = labelOf(context.task);
  const task = context.task.number;
  const reached = (await interrupt(work, { task }, connection)) > 0;
  const because = String(msg`It came with a stop.`);
  if (text !== undefined) holdWords(work, context, { id, text, channel: connection.caller.channel, because });
  const outcome = reached ? msg`Interrupted ${label}.` : msg`Nothing of ${label} was working.`;
  return { action: 'stop', task, summary: joined([outcome, ...heldWarning(context)]) };
}

/** The step that takes back what `outcome` reports, where there is anything to take back. */
export function undoOf(outcome: Outcome, id: string, focus: number | undefined): Intent | undefined {
  const { action } = outcome;
  if (
    action === 'ask' ||
    'recall' in outcome ||
    ['diff', 'findings', 'undo', 'revert', 'step', 'check', 'pr'].includes(action)
  )
    return undefined;
  const task = outcome.task ?? focus;
  return task === undefined ? undefined : { action: 'undo', task, of: action, request: id, focus };
}
