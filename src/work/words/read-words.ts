import type { Intent, Readings } from '../../contract/intent';
import type { Caller } from '../../contract/operations/callers';
import { msg, type Text, type WithPhrases } from '../../i18n/phrase';
import { cut } from '../../model/text';
import type { Decision } from '../../routing/decision';
import { slashCommandRefusal } from '../core/check-text';
import { isRemote } from '../core/connections';
import { projectAround } from '../core/find-project';
import type { Operation, Work } from '../core/work';
import { decide, focusOf, homeForNewTask, intentFor, type Utterance } from './decide';
import { describeIntent } from './describe-intent';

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
  const refusal = slashCommandRefusal(utterance.text);
  if (refusal) return { choices: [], question: refusal, why: msg`a slash command`, candidates: [] };

  const decision = await decide(work, utterance, caller);
  const [read, plain] = [
    await routedIntents(work, utterance, decision),
    await fallbackIntents(work, utterance, decision),
  ];
  // Where the router doubts a drastic reading, the harmless one is under the cursor.
  const isUnsure =
    decision.action === 'ask' && decision.because === 'unsure' && decision.intended?.action !== 'continue';
  const intents = isUnsure ? [...plain.slice(0, 1), ...read, ...plain.slice(1)] : [...read, ...plain];
  const choices = await Promise.all(intents.map((intent) => choiceOf(work, intent, utterance)));
  const labels = choices.map(({ label }) => String(label));
  return {
    choices: choices.filter(({ label }, at) => labels.indexOf(String(label)) === at),
    question: await questionAbout(work, { utterance, decision, best: intents[0] }, caller),
    why: decision.why,
    candidates: decision.candidates,
  };
}

type DescribedChoice = Awaited<ReturnType<typeof choiceOf>>;

async function choiceOf(work: Work, intent: Intent, utterance: Utterance) {
  const { directory } = utterance;
  const [label, detail] = await describeIntent(work, intent, utterance);
  const context = 'task' in intent ? await work.projects.findTask(intent.task ?? 0) : undefined;
  const here = directory === undefined ? undefined : projectAround(work, directory);
  const isElsewhere = context?.project.id !== here?.id && work.projects.catalog.projects().length > 1;
  const isKept = intent.action === 'remember' || (intent.action === 'stop' && intent.hold);
  const text = 'instruction' in intent && !isKept ? intent.instruction : undefined;
  return {
    intent,
    label,
    detail,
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
  if (decision.action === 'remember' && best?.action !== 'remember')
    return msg`Open the project that this is for, or name one of its tasks.`;
  if (best?.action === 'continue' && best.takeBack)
    return msg`Another run has taken over from that one. Go back to it?`;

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

/** The router's reading, or for a question one reading for each task that it may be about. */
async function routedIntents(work: Work, utterance: Utterance, decision: Decision): Promise<Intent[]> {
  const { language } = decision;
  if (decision.action === 'new')
    return [{ action: 'new', agent: decision.agent, instruction: decision.instruction }];
  if (decision.action !== 'ask') {
    if (decision.task !== undefined)
      return [intentFor(await work.projects.task(decision.task), decision, language)];
    if (decision.action === 'remember') {
      const where = utterance.task === undefined ? utterance : { task: utterance.task };
      const { entry } = await homeForNewTask(work, where).catch(() => ({ entry: undefined }));
      return entry ? [{ action: 'remember', project: entry.id, instruction: decision.instruction }] : [];
    }
    return [{ action: 'recall', from: decision.from, to: decision.to, language }];
  }
  const tasks = await Promise.all(
    decision.candidates.slice(0, mostCandidates).map((task) => work.projects.task(task)),
  );
  return tasks.map((context) => intentFor(context, decision.intended ?? { action: 'continue' }, language));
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
