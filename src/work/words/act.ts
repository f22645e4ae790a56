import type { Intent, Step } from '../../contract/intent';
import { accessOf, timeZoneOf } from '../../contract/operations/callers';
import type { Result } from '../../contract/result';
import { counted, joined, msg, type WithPhrases } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Upload } from '../../model/message';
import { labelOf } from '../../model/task';
import { checkMessage } from '../core/check-text';
import type { Connection } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { followRedirects } from '../core/task-state';
import type { Work } from '../core/work';
import { revert } from '../review/revert';
import { previousReviewer, reviewAgain } from '../review/review-again';
import { sendFindings } from '../review/send-findings';
import { sendTo } from '../runs/continue-run';
import { followRun } from '../runs/follow-run';
import { heldWarning, holdWords } from '../runs/messages';
import { interrupt } from '../runs/stop-runs';
import { remember } from '../tasks/edit-memory';
import { createTask, setStatus } from '../tasks/open-and-close';
import { homeForNewTask, type Utterance } from './decide';
import { openFindingCount } from './describe-intent';
import { recall } from './recall';
import { redirect, undo } from './take-back';
import { statusNow } from './status';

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

/** Does one step. */
export async function act(
  work: Work,
  step: Exclude<Step, { action: 'step' }>,
  request: Request,
  connection: Connection,
): Promise<Outcome> {
  const { id, why, attachments, now, interrupted } = request;
  const { caller } = connection;
  // Words must not open a way to what the operation itself denies a caller.
  const isRemembering = step.action === 'remember' || (step.action === 'undo' && step.of === 'remember');
  if (isRemembering && accessOf(caller) === 'run')
    throw new DevamError(
      'refused',
      msg`That cannot be done from inside a run. Do it from a terminal of your own.`,
    );
  if (step.action === 'revert' && accessOf(caller) === 'remote')
    throw new DevamError(
      'refused',
      msg`That can only be done at the desk, in the editor or on the command line.`,
    );
  if (
    attachments?.length &&
    !['continue', 'new', 'review', 'handoff', 'retry', 'rival'].includes(step.action)
  )
    throw new DevamError(
      'bad-input',
      msg`Attachments go only with a message for an agent, so nothing was done.`,
    );
  if ('instruction' in step && step.instruction !== undefined) checkMessage(step.instruction);

  if (step.action === 'remember') {
    const { action, instruction: text, task, project } = step;
    return {
      action,
      ...(await remember(work, { id, task, project, forProject: false, text }, connection)),
    };
  }
  if (step.action === 'new') {
    const { action, instruction: prompt, agent, worktree = false, start = true, options } = step;
    const { checkout: directory } = await homeForNewTask(work, request, step.project);
    return {
      action,
      ...(await createTask(
        work,
        { id, directory, prompt, agent, worktree, start, options, attachments },
        connection,
      )),
    };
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
    case 'diff':
      return { action, task, summary: msg`The changes of ${label}.` };
    case 'findings': {
      const { instruction: text } = step;
      if (text !== undefined)
        return { action: 'continue', ...(await sendFindings(work, { id, task, text }, connection)) };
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
    ['diff', 'findings', 'undo', 'revert', 'step'].includes(action)
  )
    return undefined;
  const task = outcome.task ?? focus;
  return task === undefined ? undefined : { action: 'undo', task, of: action, request: id, focus };
}
