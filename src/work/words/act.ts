import type { Intent } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { labelOf } from '../../model/title';
import type { Visitor } from '../callers/audience';
import { reviewAgain, waitingReviewer } from '../findings/review-again';
import { sendFindings } from '../findings/send-findings';
import { outcomePhrases } from '../phrases/outcome-phrases';
import type { Held } from '../projects/open-project';
import { recall } from '../recall/recall';
import { sendTo } from '../runs/continue-run';
import { followRun } from '../runs/follow-run';
import { heldWarning, holdWords } from '../runs/held-messages';
import { interrupt } from '../runs/stop-runs';
import { checkMessage } from '../tasks/check-text';
import { createTask } from '../tasks/create-task';
import { setStatus } from '../tasks/set-status';
import { leadsTo } from '../tidy/leads-to';
import type { Operation, Work } from '../work';
import { timeZoneOf, type Utterance } from './decide';
import { homeForNewTask } from './home-for-new-task';
import { readingsOf } from './read-words';

export const say: Operation<'words.say'> = async (work, { id, ...utterance }, visitor) => {
  checkMessage(utterance.text);
  const earlier = await alreadySaid(work, id);
  if (earlier) return act(work, { id, intent: earlier }, visitor);
  const { choices, question, why, candidates } = await readingsOf(work, utterance, visitor.caller);
  const intent = question === undefined ? choices[0]?.intent : undefined;
  if (!intent) return { action: 'ask', choices, candidates, summary: question ?? why };
  return act(work, { ...utterance, id, intent, why }, visitor);
};

export const actOnChoice: Operation<'words.act'> = (work, input, visitor) =>
  act(work, { ...input, why: 'you chose it' }, visitor);

interface Request extends Omit<Utterance, 'text'> {
  id: string;
  intent: Intent;
  why?: string;
}

async function act(work: Work, request: Request, visitor: Visitor): Promise<Result> {
  const { id, intent, why } = request;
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
    return { action: 'new', ...(await createTask(work, task, visitor)) };
  }
  if (intent.action === 'recall') {
    const answer = await recall(work, intent, timeZoneOf(visitor.caller));
    return { ...intent, recall: answer, summary: answer.heading };
  }

  const { action } = intent;
  const held = leadsTo(await work.projects.task(intent.task));
  const task = held.task.number;
  const label = labelOf(held.task);
  const phrases = outcomePhrases[visitor.caller.language];
  switch (action) {
    case 'continue': {
      const { run, takeBack } = intent;
      const words = { id, text: intent.instruction ?? '', route: why };
      return { action, ...(await sendTo(work, held, { run, takeBack, words }, visitor)) };
    }
    case 'review':
    case 'handoff':
    case 'retry': {
      const { agent, instruction: text } = intent;
      const again = action === 'review' ? waitingReviewer(held, agent, intent.run) : undefined;
      if (again)
        return { action, ...(await reviewAgain(work, { id, task, run: again.number, text }, visitor)) };
      const run = action === 'review' ? intent.run : undefined;
      const where = action === 'retry' ? intent.directory : 'same';
      return {
        action,
        ...(await followRun(
          work,
          { id, task, run, relation: action, agent, directory: where, text },
          visitor,
        )),
      };
    }
    case 'stop':
      return stop(work, held, { id, intent, why }, visitor);
    case 'done': {
      const { warnings } = await setStatus(work, { task, status: 'done' }, visitor);
      return { action, task, summary: [phrases.markedDone(label), ...warnings].join(' ') };
    }
    case 'diff':
      return { action, task, summary: phrases.changes(label) };
    case 'findings': {
      const { instruction: text } = intent;
      if (text !== undefined)
        return { action: 'continue', ...(await sendFindings(work, { id, task, text }, visitor)) };
      const open = held.project.store.count('finding', { taskId: held.task.id, state: 'open' });
      return { action, task, summary: phrases.findings(label, open) };
    }
  }
}

/** Interrupts, and then sends the words that came with "stop", or holds them. */
async function stop(
  work: Work,
  held: Held,
  { id, intent, why }: Request & { intent: { action: 'stop' } },
  visitor: Visitor,
): Promise<Result> {
  const { instruction: text, hold } = intent;
  const { channel, language } = visitor.caller;
  const phrases = outcomePhrases[language];
  const task = held.task.number;
  // A repeated request must not interrupt the turn that its correction began.
  const isRepeated = held.project.store.get('message', id) !== undefined;
  const reached = isRepeated || (await interrupt(work, { task }, visitor)) > 0;
  const outcome = (reached ? phrases.interrupted : phrases.nothingWorking)(labelOf(held.task));

  if (text !== undefined && hold)
    holdWords(work, held, { id, text, channel, because: 'It came with a stop.' });
  const warnings = heldWarning(held, language);
  if (text === undefined || hold) return { action: 'stop', task, summary: [outcome, ...warnings].join(' ') };
  const sent = await sendTo(work, held, { words: { id, text, route: why }, interrupted: true }, visitor);
  return {
    action: 'continue',
    ...sent,
    summary: `${outcome} ${sent.summary}`,
    warnings: [...sent.warnings, ...warnings],
  };
}

/** The first saying may have moved the focus or made a task, so a repeat must not be routed anew. */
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
