import type { Intent } from '../../contract/intent';
import { accessOf, timeZoneOf } from '../../contract/operations/callers';
import type { Result } from '../../contract/result';
import { counted, joined, msg, type WithPhrases } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { labelOf } from '../../model/task';
import { checkMessage } from '../core/check-text';
import type { Connection } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { followRedirects } from '../core/task-state';
import type { Operation, Work } from '../core/work';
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
import { readingsOf } from './read-words';
import { recall } from './recall';

export const say: Operation<'words.say'> = async (work, { id, ...utterance }, connection) => {
  checkMessage(utterance.text);
  const earlier = await alreadySaid(work, id);
  if (earlier) return act(work, { id, intent: earlier }, connection);
  const { choices, question, why, candidates } = await readingsOf(work, utterance, connection.caller);
  const intent = question === undefined ? choices[0]?.intent : undefined;
  if (!intent) return { action: 'ask', choices, candidates, summary: question ?? why };
  return act(work, { ...utterance, id, intent, why: String(why) }, connection);
};

export const actOnChoice: Operation<'words.act'> = (work, input, connection) =>
  act(work, { ...input, why: String(msg`you chose it`) }, connection);

interface Request extends Omit<Utterance, 'text'> {
  id: string;
  intent: Intent;
  why?: string;
}

async function act(work: Work, request: Request, connection: Connection): Promise<WithPhrases<Result>> {
  const { id, intent, why } = request;
  if (intent.action === 'remember') {
    // A remembered line counts as the person's own, so an agent may not add one by this way round.
    if (accessOf(connection.caller) === 'run')
      throw new DevamError(
        'refused',
        msg`That cannot be done from inside a run. Do it from a terminal of your own.`,
      );
    const { action, instruction: text, ...scope } = intent;
    return { action, ...(await remember(work, { id, ...scope, forProject: false, text }, connection)) };
  }
  if ('instruction' in intent && intent.instruction !== undefined) checkMessage(intent.instruction);
  if (intent.action === 'new') {
    const { checkout } = await homeForNewTask(work, request);
    const task = {
      id,
      directory: checkout,
      prompt: intent.instruction,
      agent: intent.agent,
      worktree: false,
      start: true,
    };
    return { action: 'new', ...(await createTask(work, task, connection)) };
  }
  if (intent.action === 'recall') {
    const answer = await recall(work, intent, timeZoneOf(connection.caller));
    return { ...intent, recall: answer, summary: answer.heading };
  }

  const { action } = intent;
  const context = followRedirects(await work.projects.task(intent.task));
  const task = context.task.number;
  const label = labelOf(context.task);
  switch (action) {
    case 'continue': {
      const { run, takeBack } = intent;
      const words = { id, text: intent.instruction ?? '', route: why };
      return { action, ...(await sendTo(work, context, { run, takeBack, words }, connection)) };
    }
    case 'review':
    case 'handoff':
    case 'retry': {
      const { agent, instruction: text } = intent;
      const again = action === 'review' ? previousReviewer(context, agent, intent.run) : undefined;
      if (again)
        return { action, ...(await reviewAgain(work, { id, task, run: again.number, text }, connection)) };
      const run = action === 'review' ? intent.run : undefined;
      const directory = action === 'retry' ? intent.directory : 'same';
      const request = { id, task, run, relation: action, agent, directory, text };
      return { action, ...(await followRun(work, request, connection)) };
    }
    case 'stop':
      return stop(work, context, { id, intent, why }, connection);
    case 'done': {
      const { warnings } = await setStatus(work, { task, status: 'done' }, connection);
      return { action, task, summary: joined([msg`Marked ${label} done.`, ...warnings]) };
    }
    case 'diff':
      return { action, task, summary: msg`The changes of ${label}.` };
    case 'findings': {
      const { instruction: text } = intent;
      if (text !== undefined)
        return { action: 'continue', ...(await sendFindings(work, { id, task, text }, connection)) };
      const open = counted(openFindingCount(context), 'open finding');
      return { action, task, summary: msg`${label} has ${open}. Choose which to send.` };
    }
  }
}

/** Interrupts, and then sends the words that came with "stop", or holds them. */
async function stop(
  work: Work,
  context: TaskContext,
  { id, intent, why }: Request & { intent: { action: 'stop' } },
  connection: Connection,
): Promise<WithPhrases<Result>> {
  const { instruction: text, hold } = intent;
  const { channel } = connection.caller;
  const label = labelOf(context.task);
  const task = context.task.number;
  // A repeated request must not interrupt the turn that its correction began.
  const isRepeated = context.project.store.get('message', id) !== undefined;
  const reached = isRepeated || (await interrupt(work, { task }, connection)) > 0;
  const outcome = reached ? msg`Interrupted ${label}.` : msg`Nothing of ${label} was working.`;

  if (text !== undefined && hold)
    holdWords(work, context, { id, text, channel, because: String(msg`It came with a stop.`) });
  const warnings = heldWarning(context);
  if (text === undefined || hold) return { action: 'stop', task, summary: joined([outcome, ...warnings]) };
  const sent = await sendTo(
    work,
    context,
    { words: { id, text, route: why }, interrupted: true },
    connection,
  );
  return {
    action: 'continue',
    ...sent,
    summary: joined([outcome, sent.summary]),
    warnings: [...sent.warnings, ...warnings],
  };
}

/** A repeated request must not be routed again: the first may have moved the focus or made a task. */
async function alreadySaid(work: Work, id: string): Promise<Intent | undefined> {
  for (const { store } of await work.projects.all()) {
    const message = store.get('message', id);
    const task = store.get('task', message?.taskId ?? id);
    const run = message && store.get('run', message.runId);
    if (task)
      return {
        action: 'continue',
        task: task.number,
        run: run?.number,
        instruction: message?.text || undefined,
      };
  }
  return undefined;
}
