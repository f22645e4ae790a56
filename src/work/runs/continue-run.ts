import type { Caller } from '../../contract/operations/callers';
import type { Sent } from '../../contract/result';
import { msg, type WithPhrases } from '../../i18n/phrase';
import { DevamError, hasCode } from '../../model/errors';
import type { Upload } from '../../model/message';
import type { Run } from '../../model/run';
import { currentGoal, labelOf } from '../../model/task';
import { put, remove } from '../../store/change';
import { recordedAgent } from '../core/agents';
import { checkMessage } from '../core/check-text';
import { requireReachable, type Connection } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { paragraphs } from '../core/prose';
import { agentNameOf, replacementOf, runNamed, runsOf } from '../core/run-state';
import { followRedirects, freshTask, moveFocus, touched } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { takeOver } from '../import/take-over';
import { answerQuestionWithText } from './answer-approval';
import { messageNamed, passOnHeld, prepareMessage, queueMessage, type OutgoingMessage } from './messages';
import { reportSent, type StartedRun } from './report-sent';
import { resumeRun } from './resume-run';
import { agentForTask, firstPlace, startRun } from './start-run';
import { stopRuns } from './stop-runs';

export const continueRun: Operation<'run.continue'> = async (
  work,
  { id, task, text, ...how },
  connection,
) => {
  if (text !== undefined) checkMessage(text);
  const words = { id, text: text ?? '' };
  return sendTo(work, await work.projects.task(task), { ...how, words }, connection);
};

interface SendOptions {
  /** The current run when left out. */
  run?: number;
  /** With no text and no preamble, nothing is sent: the run is only resumed. */
  words: OutgoingMessage;
  attachments?: Upload[];
  now?: boolean;
  interrupt?: boolean;
  /** The run was interrupted just now, so the words answer no question of that turn. */
  interrupted?: boolean;
  /** Stop the run that took over from this one, if any did. */
  takeBack?: boolean;
  /** The id of the held message that these words were. */
  replaces?: string;
}

export function sendTo(
  work: Work,
  named: TaskContext,
  { attachments: uploads, now, ...rest }: SendOptions,
  connection: Connection,
): Promise<WithPhrases<Sent>> {
  const options = { ...rest, words: { uploads, now, ...rest.words } };
  const context = followRedirects(named);
  return reportSent(work, context, () =>
    runsOf(context).length === 0 && options.run === undefined
      ? startFirstRun(work, context, options.words, connection)
      : sendToRun(work, context, options, connection),
  );
}

async function sendToRun(
  work: Work,
  context: TaskContext,
  options: SendOptions,
  { caller }: Connection,
): Promise<StartedRun> {
  const { project, task } = context;
  const { run, replacement } = recipientOf(context, options);
  const agent = recordedAgent(project.entry(), run.agent);
  const launch = project.store.first('launch', { runId: run.id });
  requireReachable(agent, caller, launch);
  const prepared = await prepareMessage(
    context,
    { agent, directory: run.directory, words: options.words },
    caller,
  );
  const words = (launch || options.replaces ? undefined : keptCopy(context, run, prepared)) ?? prepared;
  await takeOver(work, context, run);
  if (replacement) await takeBackFrom(work, context, replacement, run);

  const now = work.options.now();
  const speaks = words.text !== '' || (words.preamble ?? words.attachments) !== undefined;
  const reopens = freshTask(context).status !== 'open';
  const earlier = project.store.get('message', words.id);
  if (!earlier && (await answersQuestion(work, context, run, { ...options, words }, caller)))
    return { run, way: 'attach', messageId: words.id, answered: true, warnings: [] };
  if (!earlier) {
    // Another window may have sent or dropped it while this request waited its turn.
    const replaced = options.replaces === undefined ? undefined : messageNamed(context, options.replaces);
    if (replaced?.state === 'cancelled') throw new DevamError('conflict', msg`That message was cancelled.`);
    project.commit(task, [
      ...(speaks
        ? queueMessage(work, context, { run, agent, words }, caller)
        : [put('task', touched(context, now))]),
      ...(replaced ? [remove('message', replaced.id)] : []),
    ]);
  }
  // Words that were kept when their agent could not start are being sent only now.
  if (!earlier || (earlier.state === 'queued' && !launch)) moveFocus(work, task, run, now);
  if (!earlier && options.interrupt && launch) await (await work.keepers.of(launch.id)).interrupt();

  const started = await resumeRun(work, context, run);
  if (reopens && !earlier) started.warnings.push(msg`${labelOf(task)} was closed, and is open again.`);
  return { ...started, messageId: speaks ? words.id : undefined };
}

/** Words that are typed while a question waits are its answer. If another answer came first, they are a message. */
async function answersQuestion(
  work: Work,
  context: TaskContext,
  run: Run,
  options: SendOptions,
  caller: Caller,
): Promise<boolean> {
  const { project, task } = context;
  const { id, text, preamble, attachments, command } = options.words;
  if (attachments || command) return false;
  if (options.interrupt || options.interrupted || options.replaces || preamble !== undefined) return false;
  const turnId = project.store.first('turn', { runId: run.id, state: 'running' })?.id;
  const answered = await answerQuestionWithText(work, project, { run, text }, caller).catch(
    (error: unknown) => {
      if (!hasCode(error, 'conflict')) throw error;
    },
  );
  if (!answered) return false;

  const sentAt = work.options.now();
  const message = { id, taskId: task.id, runId: run.id, turnId, channel: caller.channel, text, sentAt };
  project.commit(task, [
    put('message', { ...message, state: 'delivered', route: String(msg`answers a question`) }),
  ]);
  moveFocus(work, task, run, sentAt);
  return true;
}

/** The run that gets the words, and the one that must stop for it. Two agents never share a directory unasked. */
function recipientOf(context: TaskContext, options: SendOptions): { run: Run; replacement?: Run } {
  const run = runNamed(context, options.run);
  const replacement = replacementOf(context, run);
  if (!replacement || options.takeBack) return { run, replacement };
  // Findings and held messages are about the work, whoever has it now.
  if (options.words.preamble !== undefined || options.replaces !== undefined) return { run: replacement };
  const [old, next] = [agentNameOf(context, run), agentNameOf(context, replacement)];
  throw new DevamError(
    'replaced',
    msg`${next} (run ${replacement.number}) has taken over in this directory. Going back to ${old} stops it.`,
  );
}

async function takeBackFrom(work: Work, context: TaskContext, replacement: Run, run: Run): Promise<void> {
  await takeOver(work, context, replacement);
  await stopRuns(work, context, [replacement]);
  context.project.commit(context.task, [
    put('run', { ...runNamed(context, run.number), keptAt: work.options.now() }),
    ...passOnHeld(context, replacement, run.id),
  ]);
}

/** The same words, still queued from when the agent failed to start. Saying them again must not send them twice. */
function keptCopy(
  { project }: TaskContext,
  run: Run,
  { text, preamble, attachments }: OutgoingMessage,
): OutgoingMessage | undefined {
  if (text === '' || preamble !== undefined || attachments) return undefined;
  return project.store.find('message', { runId: run.id, state: 'queued' }).find((kept) => kept.text === text);
}

/** A task that was only written down starts with its goal, and whatever the person adds now. */
async function startFirstRun(
  work: Work,
  context: TaskContext,
  words: OutgoingMessage,
  connection: Connection,
): Promise<StartedRun> {
  const { task } = context;
  const agent = await agentForTask(work, context);
  requireReachable(agent, connection.caller);
  const text = paragraphs(currentGoal(task), words.text);
  return startRun(work, context, { agent, place: firstPlace(task), words: { ...words, text } }, connection);
}

export const findTerminal: Operation<'run.terminal'> = async (work, { task, run }) => {
  const context = await work.projects.task(task);
  const launch = context.project.store.first('launch', { runId: runNamed(context, run).id });
  if (!launch) return undefined;
  try {
    return { launch: launch.id, address: await (await work.keepers.of(launch.id)).terminal() };
  } catch (error) {
    if (hasCode(error, 'conflict', 'launch-failed')) return undefined;
    throw error;
  }
};
