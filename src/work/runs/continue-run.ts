import type { Sent } from '../../contract/result';
import type { Run } from '../../model/run';
import { put } from '../../store/change';
import type { Visitor } from '../callers/audience';
import { isRemote, requireReachable, unreachableFromAfar } from '../callers/remote';
import { takeOver } from '../history/take-over';
import { namedAgent, recordedAgent } from '../projects/agents';
import type { Held } from '../projects/open-project';
import { runNamed, runsOf } from '../reading/runs-of';
import { checkMessage } from '../tasks/check-text';
import { moveFocus } from '../tasks/focus';
import { touched } from '../tasks/with-task';
import { leadsTo } from '../tidy/leads-to';
import type { Operation, Work } from '../work';
import { firstAgent } from './choose-agent';
import { queueMessage, type Words } from './queue-message';
import { reportSent, type Begun } from './report-sent';
import { firstPlace, startRun } from './start-run';
import { takeUp } from './take-up';

export const continueRun: Operation<'run.continue'> = async (
  work,
  { id, task, run, text, interrupt },
  visitor,
) => {
  if (text !== undefined) checkMessage(text);
  const words = { id, text: text ?? '' };
  return sendTo(work, await work.projects.task(task), { run, words, interrupt }, visitor);
};

interface Sending {
  /** The current run when left out. */
  run: number | undefined;
  /** With no text and no preamble, nothing is sent: the run is only taken up. */
  words: Words;
  interrupt?: boolean;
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
  const run = runNamed(held, sending.run);
  const agent = recordedAgent(project.entry(), run.agent);
  const launch = project.store.first('launch', { runId: run.id });
  const words = (launch ? undefined : keptCopy(held, run, sending.words)) ?? sending.words;
  requireReachable(agent, caller);
  if (isRemote(caller) && launch?.activity === 'unknown') throw unreachableFromAfar(agent.name);
  await takeOver(work, held, run);

  const now = work.setting.now();
  const speaks = words.text !== '' || words.preamble !== undefined;
  const repeated = project.store.get('message', words.id) !== undefined;
  if (!repeated) {
    const reopen = [put('task', touched(held, now))];
    project.commit(task, speaks ? queueMessage(work, held, { run, agent, words }, caller) : reopen);
    moveFocus(work, task, run, now);
    if (sending.interrupt && launch) await (await work.keepers.of(launch.id)).interrupt();
  }
  return { ...(await takeUp(work, held, run, caller.language)), messageId: speaks ? words.id : undefined };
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
