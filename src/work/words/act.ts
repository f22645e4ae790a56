import type { Intent } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { labelOf } from '../../model/title';
import type { Visitor } from '../callers/audience';
import { reviewAgain, waitingReviewer } from '../findings/review-again';
import { outcomePhrases } from '../phrases/outcome-phrases';
import { recall } from '../recall/recall';
import { sendTo } from '../runs/continue-run';
import { followRun } from '../runs/follow-run';
import { interrupt } from '../runs/stop-runs';
import { checkMessage } from '../tasks/check-text';
import { createTask } from '../tasks/create-task';
import { setStatus } from '../tasks/set-status';
import { leadsTo } from '../tidy/leads-to';
import type { Operation, Work } from '../work';
import { timeZoneOf } from './decide';
import { homeForNewTask } from './home-for-new-task';
import { readingsOf } from './read-words';

export const say: Operation<'words.say'> = async (work, { id, ...utterance }, visitor) => {
  checkMessage(utterance.text);
  const earlier = await alreadySaid(work, id);
  if (earlier) return act(work, { id, intent: earlier }, visitor);
  const { choices, question, why, candidates } = await readingsOf(work, utterance, visitor.caller);
  const intent = question === undefined ? choices[0]?.intent : undefined;
  if (!intent) return { action: 'ask', choices, candidates, summary: question ?? why };
  return act(work, { id, intent, directory: utterance.directory, why }, visitor);
};

export const actOnChoice: Operation<'words.act'> = (work, input, visitor) =>
  act(work, { ...input, why: 'you chose it' }, visitor);

interface Request {
  id: string;
  intent: Intent;
  directory?: string;
  why?: string;
}

async function act(work: Work, { id, intent, directory, why }: Request, visitor: Visitor): Promise<Result> {
  if (intent.action === 'new') {
    const { checkout } = await homeForNewTask(work, directory);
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
      if (intent.instruction !== undefined) checkMessage(intent.instruction);
      const words = { id, text: intent.instruction ?? '', route: why };
      return { action, ...(await sendTo(work, held, { run: intent.run, words }, visitor)) };
    }
    case 'review':
    case 'handoff':
    case 'retry': {
      const { agent, instruction: text } = intent;
      const again = action === 'review' ? waitingReviewer(held, agent) : undefined;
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
    case 'stop': {
      const reached = await interrupt(work, { task }, visitor);
      return {
        action,
        task,
        summary: reached > 0 ? phrases.interrupted(label) : phrases.nothingWorking(label),
      };
    }
    case 'done':
      await setStatus(work, { task, status: 'done' }, visitor);
      return { action, task, summary: phrases.markedDone(label) };
    case 'diff':
      return { action, task, summary: phrases.changes(label) };
    case 'findings': {
      const open = held.project.store.count('finding', { taskId: held.task.id, state: 'open' });
      return { action, task, summary: phrases.findings(label, open) };
    }
  }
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
