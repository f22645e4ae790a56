import { Step, type Intent, type Readings } from '../../contract/intent';
import { describeOptions } from '../../contract/labels';
import { timeZoneOf, type Caller } from '../../contract/operations/callers';
import { joined, msg, type Text, type WithPhrases } from '../../i18n/phrase';
import { isAtWork } from '../../model/session';
import { cut } from '../../model/text';
import { newTask, type Decision, type Interpretation } from '../../routing/decision';
import { isRemote } from '../core/connections';
import { projectAround } from '../core/find-project';
import { readRun, runsOf } from '../core/run-state';
import type { Operation, Work } from '../core/work';
import { decide, focusOf, homeForNewTask, intentFor, type Utterance } from './decide';
import { lastWordsTo } from './take-back';
import { describeIntent, describeSteps, type Place } from './describe-intent';

/** More than this is no longer a choice that can be taken in at a glance. */
const mostCandidates = 5;
/** Characters of a message that a row shows. */
const previewLength = 300;

/** After this long, someone on their phone may have forgotten which task is in focus. */
const quietFocusMs = 3 * 60 * 60 * 1000;

const questions = {
  'several-tasks': msg`Which task do you mean?`,
  'no-such-task': msg`No task matches that.`,
  'no-task': msg`There is no current task. Which one do you mean?`,
  unsure: msg`Devam is not sure what that asks for. Which do you mean?`,
  empty: msg`Nothing was said. Type what you want done.`,
};

export const readWords: Operation<'words.read'> = (work, utterance, { caller }) =>
  readingsOf(work, utterance, caller);

export async function readingsOf(
  work: Work,
  utterance: Utterance,
  caller: Caller,
): Promise<WithPhrases<Omit<Readings, 'choices'>> & { choices: DescribedChoice[] }> {
  const decision = await decide(work, utterance, caller);
  const [read, plain] = [
    await routedIntents(work, utterance, decision),
    await fallbackIntents(work, utterance, decision),
  ];
  // Where the router is unsure, the harmless reading is under the cursor, unless the words are addressed elsewhere.
  const focus = focusOf(work, utterance)?.task;
  const isUnsure =
    decision.action === 'ask' &&
    decision.because === 'unsure' &&
    (focus === undefined || decision.candidates.includes(focus));
  const intents = isUnsure ? [...plain.slice(0, 1), ...read, ...plain.slice(1)] : [...read, ...plain];
  const choices = await Promise.all(
    intents.map((intent) => choiceOf(work, intent, { ...utterance, timeZone: timeZoneOf(caller) })),
  );
  const labels = choices.map(({ label }) => String(label));
  return {
    choices: choices.filter(({ label }, at) => labels.indexOf(String(label)) === at),
    question: await questionAbout(work, { utterance, decision, best: read[0] }, caller),
    why: decision.why,
    candidates: decision.candidates,
  };
}

type DescribedChoice = Awaited<ReturnType<typeof choiceOf>>;

async function choiceOf(work: Work, intent: Intent, utterance: Place) {
  const { directory } = utterance;
  const { next = [] } = intent;
  const [label, detail] = await describeIntent(work, intent, utterance);
  const context = 'task' in intent ? await work.projects.findTask(intent.task ?? 0) : undefined;
  const here = directory === undefined ? undefined : projectAround(work, directory);
  const isElsewhere = context?.project.id !== here?.id && work.projects.catalog.projects().length > 1;
  const [text] = [intent, ...next].flatMap((step) =>
    'instruction' in step && step.action !== 'remember' && step.action !== 'stop'
      ? (step.instruction ?? [])
      : [],
  );
  const options =
    intent.action !== 'configure' && 'options' in intent && intent.options && describeOptions(intent.options);
  return {
    intent,
    label: next.length > 0 ? joined([label, await describeSteps(work, next)], ' → ') : label,
    detail: joined([detail, options], ', '),
    project: isElsewhere ? context?.project.entry().name : undefined,
    sends: text && cut(text, previewLength),
  };
}

/** What to ask before acting on the best reading, if anything. */
async function questionAbout(
  work: Work,
  { utterance, decision, best }: { utterance: Utterance; decision: Decision; best: Intent | undefined },
  caller: Caller,
): Promise<Text | undefined> {
  if (decision.action === 'ask') {
    return utterance.task !== undefined && decision.because === 'no-such-task'
      ? msg`These words are for #${utterance.task}, but they name another task.`
      : questions[decision.because];
  }
  if (!best)
    return decision.action === 'remember'
      ? msg`Open the project that this is for, or name one of its tasks.`
      : msg`There is no message to move.`;
  if ([best, ...(best.next ?? [])].some((step) => step.action === 'continue' && step.takeBack))
    return msg`Another run has taken over from that one. Go back to it?`;
  // The editor asks this in a dialog of its own.
  if (best.action === 'done' && isRemote(caller) && (await hasAgentAtWork(work, best.task)))
    return msg`An agent is still working on this task. Marking it done ends its session.`;

  const focus = utterance.task === undefined ? focusOf(work, utterance) : undefined;
  if (!focus) return undefined;
  const context = await work.projects.findTask(focus.task);
  // The words were written for a task that has been deleted since.
  if (!context) return utterance.focus && decision.action === 'new' ? questions['no-task'] : undefined;

  const isBare =
    decision.action === 'continue' &&
    decision.task === focus.task &&
    decision.instruction?.trim() === utterance.text.trim();
  if (!isBare) return undefined;
  if (context.task.status !== 'open') return msg`#${focus.task} is closed. Reopen it, or start a new task?`;
  const isQuiet = focus.at !== undefined && work.options.now() - focus.at > quietFocusMs;
  return isQuiet && isRemote(caller) ? msg`Still #${focus.task}?` : undefined;
}

async function hasAgentAtWork(work: Work, task: number): Promise<boolean> {
  const context = await work.projects.task(task);
  return runsOf(context).some((run) => isAtWork(readRun(context.project.store, run)));
}

/** The router's reading, or for a question each of the readings that it is between. */
async function routedIntents(work: Work, utterance: Utterance, decision: Decision): Promise<Intent[]> {
  let plans: Interpretation[][] = [[decision, ...(decision.next ?? [])]];
  if (decision.action === 'ask') {
    const candidates = decision.candidates.slice(0, mostCandidates);
    plans =
      decision.because === 'unsure'
        ? decision.options
        : candidates.map((task) => [{ action: 'continue', ...decision.intended, task }]);
  }
  const stepsOf = (plan: Interpretation[]) =>
    Promise.all(plan.map((step) => stepFor(work, step, utterance, decision)));
  return (await Promise.all(plans.map(stepsOf))).flatMap((steps) => {
    const [first, ...next] = steps.filter((step) => step !== undefined);
    return first && next.length === steps.length - 1 ? { ...first, ...(next.length > 0 && { next }) } : [];
  });
}

/** Nothing, when the record lacks what the step needs: a project to remember for, or a message to move. */
async function stepFor(
  work: Work,
  routed: Interpretation,
  utterance: Utterance,
  { language }: Decision,
): Promise<Step | undefined> {
  if (routed.action === 'redirect') {
    const from = await work.projects.findTask(focusOf(work, utterance)?.task ?? 0);
    const message = from && from.task.number !== routed.task ? lastWordsTo(from) : undefined;
    return (
      from &&
      message && { action: 'redirect', task: routed.task, from: from.task.number, message: message.id }
    );
  }
  if (routed.task === newTask) return Step.parse(routed);
  if (routed.task !== undefined) return intentFor(await work.projects.task(routed.task), routed, language);
  switch (routed.action) {
    case 'new':
      return Step.parse({ ...routed, worktree: routed.directory && true });
    case 'remember': {
      const where = utterance.task === undefined ? utterance : { task: utterance.task };
      const home = await homeForNewTask(work, where).catch(() => undefined);
      return home && { action: 'remember', project: home.entry.id, instruction: routed.instruction };
    }
    case 'recall':
    case 'status':
    case 'backlog':
      return Step.parse({ ...routed, language });
    case 'ask':
      return undefined;
  }
}

/** The readings that any words have: a message to the focus, the goal of a new task, or a message to a task that they name. */
async function fallbackIntents(work: Work, utterance: Utterance, decision: Decision): Promise<Intent[]> {
  const { text: instruction } = utterance;
  if (!instruction.trim()) return [];
  const focus = await work.projects.findTask(focusOf(work, utterance)?.task ?? 0);
  const named =
    decision.action === 'ask' ? [] : decision.candidates.filter((number) => number !== focus?.task.number);
  // "Continue billing" holds no words for an agent, whichever task was meant.
  const passed = decision.action === 'continue' ? decision.instruction : instruction;
  return [
    ...(focus ? [{ action: 'continue' as const, task: focus.task.number, instruction }] : []),
    { action: 'new', instruction },
    ...named.slice(0, 3).map((task) => ({ action: 'continue' as const, task, instruction: passed })),
  ];
}
