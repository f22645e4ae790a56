import type { Language } from '../../contract/language';
import type { Caller } from '../../contract/operations/callers';
import type { Sent } from '../../contract/result';
import { DevamError, hasCode } from '../../model/errors';
import type { Run } from '../../model/run';
import { labelOf } from '../../model/title';
import { put, remove } from '../../store/change';
import { answerQuestionWithText } from '../approvals/answer-approval';
import type { Visitor } from '../callers/audience';
import { isRemote, requireReachable, unreachableFromAfar } from '../callers/remote';
import { takeOver } from '../history/take-over';
import { outcomePhrases } from '../phrases/outcome-phrases';
import { namedAgent, recordedAgent } from '../projects/agents';
import type { Held } from '../projects/open-project';
import { replacementOf, runNamed, runsOf } from '../reading/runs-of';
import { checkMessage } from '../tasks/check-text';
import { moveFocus } from '../tasks/focus';
import { freshTask, touched } from '../tasks/with-task';
import { leadsTo } from '../tidy/leads-to';
import type { Operation, Work } from '../work';
import { firstAgent } from './choose-agent';
import { messageNamed, passOnHeld } from './held-messages';
import { queueMessage, type Words } from './queue-message';
import { reportSent, type Begun } from './report-sent';
import { firstPlace, startRun } from './start-run';
import { stopRuns } from './stop-runs';
import { takeUp } from './take-up';

export const continueRun: Operation<'run.continue'> = async (work, { id, task, text, ...how }, visitor) => {
  if (text !== undefined) checkMessage(text);
  const words = { id, text: text ?? '' };
  return sendTo(work, await work.projects.task(task), { ...how, words }, visitor);
};

interface Sending {
  /** The current run when left out. */
  run?: number;
  /** With no text and no preamble, nothing is sent: the run is only taken up. */
  words: Words;
  interrupt?: boolean;
  /** The run was interrupted just now, so the words answer no question of that turn. */
  interrupted?: boolean;
  /** Stop the run that took over from this one, if any did. */
  takeBack?: boolean;
  /** The id of the held message that these words were. */
  replaces?: string;
}

export function sendTo(work: Work, named: Held, sending: Sending, visitor: Visitor): Promise<Sent> {
  const held = leadsTo(named);
  return reportSent(work, held, visitor.caller.language, () =>
    runsOf(held).length === 0 && sending.run === undefined
      ? startFirstRun(work, held, sending.words, visitor)
      : sendToRun(work, held, sending, visitor),
  );
}

async function sendToRun(work: Work, held: Held, sending: Sending, { caller }: Visitor): Promise<Begun> {
  const { project, task } = held;
  const { run, replacement } = recipientOf(held, sending, caller.language);
  const agent = recordedAgent(project.entry(), run.agent);
  const launch = project.store.first('launch', { runId: run.id });
  const words =
    (launch || sending.replaces ? undefined : keptCopy(held, run, sending.words)) ?? sending.words;
  requireReachable(agent, caller);
  if (isRemote(caller) && launch?.activity === 'unknown') throw unreachableFromAfar(agent.name);
  await takeOver(work, held, run);
  if (replacement) await takeBackFrom(work, held, replacement, run);

  const now = work.setting.now();
  const speaks = words.text !== '' || words.preamble !== undefined;
  const reopens = freshTask(held).status !== 'open';
  const earlier = project.store.get('message', words.id);
  if (!earlier && (await answersQuestion(work, held, run, sending, caller)))
    return { run, way: 'attach', messageId: words.id, answered: true, warnings: [] };
  if (!earlier) {
    // Another window may have sent or dropped it while this request waited its turn.
    const replaced = sending.replaces === undefined ? undefined : messageNamed(held, sending.replaces);
    if (replaced?.state === 'cancelled') throw new DevamError('conflict', 'That message was cancelled.');
    project.commit(task, [
      ...(speaks
        ? queueMessage(work, held, { run, agent, words }, caller)
        : [put('task', touched(held, now))]),
      ...(replaced ? [remove('message', replaced.id)] : []),
    ]);
  }
  // Words that were kept when their agent could not start are being sent only now.
  if (!earlier || (earlier.state === 'queued' && !launch)) moveFocus(work, task, run, now);
  if (!earlier && sending.interrupt && launch) await (await work.keepers.of(launch.id)).interrupt();

  const begun = await takeUp(work, held, run, caller.language);
  if (reopens && !earlier) begun.warnings.push(outcomePhrases[caller.language].reopened(labelOf(task)));
  return { ...begun, messageId: speaks ? words.id : undefined };
}

/** Words that are typed while a question waits are its answer. If another answer came first, they are a message. */
async function answersQuestion(
  work: Work,
  held: Held,
  run: Run,
  sending: Sending,
  caller: Caller,
): Promise<boolean> {
  const { project, task } = held;
  const { id, text, preamble } = sending.words;
  if (sending.interrupt || sending.interrupted || sending.replaces || preamble !== undefined) return false;
  const turnId = project.store.first('turn', { runId: run.id, state: 'running' })?.id;
  const answered = await answerQuestionWithText(work, project, { run, text }, caller).catch(
    (error: unknown) => {
      if (!hasCode(error, 'conflict')) throw error;
    },
  );
  if (!answered) return false;

  const sentAt = work.setting.now();
  const message = { id, taskId: task.id, runId: run.id, turnId, channel: caller.channel, text, sentAt };
  project.commit(task, [put('message', { ...message, state: 'delivered', route: 'answers a question' })]);
  moveFocus(work, task, run, sentAt);
  return true;
}

/** The run that gets the words, and the one that must stop for it. Two agents never share a directory unasked. */
function recipientOf(held: Held, sending: Sending, language: Language): { run: Run; replacement?: Run } {
  const run = runNamed(held, sending.run);
  const replacement = replacementOf(held, run);
  if (!replacement || sending.takeBack) return { run, replacement };
  // Findings and held messages are about the work, whoever has it now.
  if (sending.words.preamble !== undefined || sending.replaces !== undefined) return { run: replacement };
  const name = ({ agent }: Run) => recordedAgent(held.project.entry(), agent).name;
  const refusal = outcomePhrases[language].replaced(name(run), name(replacement), replacement.number);
  throw new DevamError('replaced', refusal);
}

async function takeBackFrom(work: Work, held: Held, replacement: Run, run: Run): Promise<void> {
  await takeOver(work, held, replacement);
  await stopRuns(work, held, [replacement]);
  held.project.commit(held.task, [
    put('run', { ...runNamed(held, run.number), keptAt: work.setting.now() }),
    ...passOnHeld(held, replacement, run.id),
  ]);
}

/** Words that are said again after their agent failed to start are those that still wait, and go only once. */
function keptCopy({ project }: Held, run: Run, { text, preamble }: Words): Words | undefined {
  if (text === '' || preamble !== undefined) return undefined;
  return project.store.find('message', { runId: run.id, state: 'queued' }).find((kept) => kept.text === text);
}

/** A task that was only written down starts with its goal, and whatever the person adds now. */
async function startFirstRun(work: Work, held: Held, words: Words, visitor: Visitor): Promise<Begun> {
  const { project, task } = held;
  const agent = task.agent
    ? namedAgent(project.entry(), task.agent)
    : await firstAgent(work, project.entry());
  requireReachable(agent, visitor.caller);
  const text = words.text ? `${task.goal}\n\n${words.text}` : task.goal;
  return startRun(work, held, { agent, place: firstPlace(task), words: { ...words, text } }, visitor);
}
