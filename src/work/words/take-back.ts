import type { Choice, Step } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { counted, joined, msg, type Text, type WithPhrases } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Message } from '../../model/message';
import { labelOf } from '../../model/task';
import { put } from '../../store/change';
import { isRemote, type Connection } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { moveFocus, whenTask, withTask } from '../core/task-state';
import type { Work } from '../core/work';
import { sendTo } from '../runs/continue-run';
import { dequeue, messageNamed, passOnHeld } from '../runs/messages';
import { interrupt, stop } from '../runs/stop-runs';
import { memoryHandlers } from '../tasks/edit-memory';
import { setStatus } from '../tasks/open-and-close';
import { cancelMessage } from '../tasks/unsent-messages';

type StepTo<Action> = Extract<Step, { action: Action }>;

/** What came of taking words back: a sentence, and the offer to revert what they led to. */
interface Retracted {
  summary: Text;
  offers: WithPhrases<Choice>[];
}

/** An interrupted turn takes its last checkpoint within this. */
const turnEndMs = 15_000;

const disregard = (text: string) =>
  `This message of mine was not meant for this task. Disregard it, do no more for it, and only reply "OK":\n\n> ${text.slice(0, 200).replaceAll('\n', ' ')}`;

/** The last thing that the person said to a task, unless they have taken it back. */
export function lastWordsTo({ project, task }: TaskContext): Message | undefined {
  const latest = project.store.find('message', { taskId: task.id }, { order: '-inserted', limit: 20 });
  const last = latest.find(({ text, fromRun }) => text !== '' && !fromRun);
  return last?.state === 'cancelled' || last?.amendment?.forgotten ? undefined : last;
}

/** "Wrong task, I meant billing". The message is taken back first, since its agent may be acting on it. */
export async function redirect(
  work: Work,
  to: TaskContext,
  step: StepTo<'redirect'> & { id: string },
  connection: Connection,
): Promise<WithPhrases<Result>> {
  const from = await work.projects.task(step.from);
  const message = messageNamed(from, step.message);
  const attachments = await Promise.all(
    (message.attachments ?? []).map(async ({ name, hash }) => ({
      name,
      base64: (await from.project.contents.read(hash)).toString('base64'),
    })),
  );
  const { summary, offers } = await retract(work, from, message, connection);
  const words = { id: step.id, text: message.text, route: String(msg`you moved it here`) };
  const sent = await sendTo(work, to, { words, attachments }, connection);
  return { action: 'redirect', ...sent, summary: joined([sent.summary, summary]), offers };
}

/** Takes back what one request did. It needs nothing but the record, as each thing that a request makes has its id. */
export async function undo(
  work: Work,
  context: TaskContext,
  step: StepTo<'undo'>,
  connection: Connection,
): Promise<WithPhrases<Result>> {
  const { project, task } = context;
  const label = labelOf(task);
  const message = project.store.get('message', step.request);
  let undone: Retracted = { summary: msg`The focus is back where it was.`, offers: [] };
  if (step.of === 'done') {
    await setStatus(work, { task: task.number, status: 'open' }, connection);
    undone.summary = msg`${label} is open again.`;
  } else if (step.of === 'remember') {
    await memoryHandlers['memory.amend'](work, { line: `f-${step.request}`, forgotten: true }, connection);
    undone.summary = msg`That line is forgotten.`;
  } else if (step.of === 'configure' || step.of === 'schedule') {
    // The step that follows puts it back, and says so.
    undone.summary = '';
  } else if (step.of === 'stop') {
    const words = {
      id: `${step.request}-on`,
      text: '',
      preamble: 'I interrupted you by mistake. Go on from where you were.',
    };
    undone.summary = (await sendTo(work, context, { words }, connection)).summary;
  } else if (message) {
    undone = await retract(work, context, message, connection);
  } else if (step.of === 'new') {
    await setStatus(work, { task: task.number, status: 'archived' }, connection);
    undone.summary = msg`${label} is archived.`;
  }

  const focus = await work.projects.findTask(step.focus ?? 0);
  if (focus && focus.task.status !== 'archived') moveFocus(work, focus.task, undefined, work.options.now());
  return { action: 'undo', task: task.number, ...undone, warnings: [], text: message?.text || undefined };
}

async function retract(
  work: Work,
  context: TaskContext,
  { id, runId }: Message,
  connection: Connection,
): Promise<Retracted> {
  const { project, task } = context;
  const { store } = project;
  const label = labelOf(task);
  const run = store.get('run', runId);
  if (!run)
    throw new DevamError(
      'not-found',
      msg`Task #${task.number} has no such message. It may have been sent since.`,
    );
  const current = () => messageNamed(context, id);
  const turn = () => store.get('turn', current().turnId ?? '');
  const target = { task: task.number, run: run.number };
  const beganRun = id === run.id && (run.follows !== undefined || id === task.id);

  const isUnsent = await withTask(work, task.number, async () => {
    const dequeued = await dequeue(work, context, id);
    if (dequeued) project.commit(task, [put('message', dequeued)]);
    return ['held', 'cancelled'].includes(current().state);
  });
  if (isUnsent) await cancelMessage(work, { task: task.number, message: id }, connection);
  if (beganRun) await stop(work, target, connection);
  else if (!isUnsent) {
    // A message that is being handed over has no turn to interrupt yet.
    await whenTask(work, task.number, () => current().state !== 'queued', AbortSignal.timeout(turnEndMs));
    if (turn()?.state === 'running') await interrupt(work, target, connection);
  }
  await whenTask(work, task.number, () => turn()?.state !== 'running', AbortSignal.timeout(turnEndMs));
  project.commit(task, [put('message', { ...current(), amendment: { forgotten: true } })]);

  let summary = msg`It was taken back from ${label} before its agent had it.`;
  const earlier = beganRun ? store.get('run', run.follows?.runId ?? '') : undefined;
  if (earlier) {
    const chosenAgain = [
      put('run', { ...earlier, keptAt: work.options.now() }),
      ...passOnHeld(context, run, earlier.id),
    ];
    project.commit(task, run.role === 'work' ? chosenAgain : []);
    summary = msg`Run ${run.number} of ${label} is stopped, and follow-ups go to run ${earlier.number}.`;
  } else if (beganRun) {
    await setStatus(work, { task: task.number, status: 'archived' }, connection);
    summary = msg`${label} is archived.`;
  } else if (!isUnsent && current().state !== 'noted') {
    const words = {
      id: `${id.slice(0, 70)}-back`,
      text: '',
      preamble: disregard(current().text),
      route: String(msg`takes a message back`),
    };
    await sendTo(work, context, { run: run.number, words }, connection);
    summary = msg`The agent of ${label} is told to disregard it.`;
  }

  const { id: turnId = '', number = 0 } = turn() ?? {};
  const changed = store.count('file', { turnId });
  if (changed === 0) return { summary, offers: [] };
  const files = counted(changed, 'file');
  const offer = {
    intent: { action: 'revert', ...target, turn: number },
    label: msg`Revert that turn`,
    detail: files,
  } as const;
  return {
    summary: joined([summary, msg`That turn changed ${files}.`]),
    offers: isRemote(connection.caller) ? [] : [offer],
  };
}
