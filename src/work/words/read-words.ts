import type { Intent, Readings } from '../../contract/intent';
import type { Caller } from '../../contract/operations/callers';
import type { Decision } from '../../routing/decision';
import { isRemote } from '../callers/remote';
import { readingPhrases } from '../phrases/reading-phrases';
import type { Operation, Work } from '../work';
import { decide, type Utterance } from './decide';
import { describeIntent } from './describe-intent';
import { intentFor } from './intent-for';

/** More than this is no longer a choice that can be taken in at a glance. */
const mostCandidates = 5;

/** After this long, someone away from the desk may no longer have in mind the task that Devam has. */
const quietFocusMs = 3 * 60 * 60 * 1000;

export const readWords: Operation<'words.read'> = (work, utterance, { caller }) =>
  readingsOf(work, utterance, caller);

export async function readingsOf(work: Work, utterance: Utterance, caller: Caller): Promise<Readings> {
  // A task that is named outright must exist: nothing may fall through to another.
  if (typeof utterance.task === 'number') await work.projects.task(utterance.task);
  const { directory } = utterance;
  const { language } = caller;
  const decision = await decide(work, utterance, caller);
  const intents = [...(await meant(work, decision, caller)), ...(await otherwise(work, utterance, decision))];
  const choices = await Promise.all(
    intents.map(async (intent) => ({
      intent,
      ...(await describeIntent(work, intent, { directory, language })),
    })),
  );
  return {
    choices: choices.filter(({ label }, at) => choices.findIndex((other) => other.label === label) === at),
    question:
      decision.action === 'ask'
        ? readingPhrases[language].questions[decision.because]
        : stillThere(work, { utterance, decision, caller }),
    why: decision.why,
    candidates: decision.candidates,
  };
}

/** The question to put before a bare instruction from afar goes to a focus that has long been quiet. */
function stillThere(
  work: Work,
  said: { utterance: Utterance; decision: Decision; caller: Caller },
): string | undefined {
  const { utterance, decision, caller } = said;
  const { focus } = work.person.get();
  if (!focus || !isRemote(caller) || utterance.task !== undefined || decision.action !== 'continue')
    return undefined;
  const bare = decision.task === focus.task && decision.instruction?.trim() === utterance.text.trim();
  return bare && work.setting.now() - focus.at > quietFocusMs
    ? readingPhrases[caller.language].still(focus.task)
    : undefined;
}

/** The router's reading, or for a question one reading for each task that it may be about. */
async function meant(work: Work, decision: Decision, caller: Caller): Promise<Intent[]> {
  const { language } = decision;
  if (decision.action === 'new')
    return [{ action: 'new', agent: decision.agent, instruction: decision.instruction }];
  if (decision.action !== 'ask') {
    if (decision.task !== undefined)
      return [intentFor(await work.projects.task(decision.task), decision, language, caller)];
    return decision.action === 'recall'
      ? [{ action: 'recall', from: decision.from, to: decision.to, language }]
      : [];
  }
  const tasks = await Promise.all(
    decision.candidates.slice(0, mostCandidates).map((task) => work.projects.task(task)),
  );
  return tasks.map((held) => intentFor(held, decision.intended ?? { action: 'continue' }, language, caller));
}

/** The readings that any words have: as they stand to the focus, the name of a task, or the goal of a new one. */
async function otherwise(work: Work, { text, task }: Utterance, decision: Decision): Promise<Intent[]> {
  if (!text.trim()) return [];
  const focus = await work.projects.findTask(task ?? work.person.get().focus?.task ?? 0);
  const named =
    decision.action === 'ask' ? [] : decision.candidates.filter((number) => number !== focus?.task.number);
  return [
    ...(focus ? [{ action: 'continue' as const, task: focus.task.number, instruction: text }] : []),
    { action: 'new', instruction: text },
    ...named.slice(0, 3).map((number) => ({ action: 'continue' as const, task: number })),
  ];
}
