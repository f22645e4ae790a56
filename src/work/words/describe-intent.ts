import type { Choice, Intent } from '../../contract/intent';
import type { Language } from '../../i18n/languages';
import { messageOf } from '../../model/errors';
import { labelOf } from '../../model/task';
import { oneLine } from '../../model/text';
import { recordedAgent } from '../core/agents';
import { readingPhrases } from '../core/phrases/reading-phrases';
import type { TaskContext } from '../core/projects';
import { currentRun, readRun, replacementOf, runsOf } from '../core/run-state';
import type { Work } from '../core/work';
import { previousReviewer } from '../review/review-again';
import { findingsToFix } from '../review/send-findings';
import { followingAgent } from '../runs/start-run';
import { homeForNewTask, type Utterance } from './decide';

type ChoiceText = Pick<Choice, 'label' | 'detail'>;

/** What acting on `intent` would do, in words for a row of a picker. */
export async function describeIntent(
  work: Work,
  intent: Intent,
  { language, ...where }: Utterance & { language: Language },
): Promise<ChoiceText> {
  const say = readingPhrases[language];
  if (intent.action === 'new') {
    const place = await homeForNewTask(work, where).catch(() => undefined);
    const agent = place && intent.agent && recordedAgent(place.entry, intent.agent).name;
    const label = say.newTask(oneLine(intent.instruction, 60), agent);
    return { label, detail: place ? say.inProject(place.entry.name) : say.needsProject };
  }
  if (intent.action === 'recall') {
    const { task, from, to } = intent;
    const detail = say.fromRecord;
    if (task !== undefined)
      return { label: say.recallTask(labelOf((await work.projects.task(task)).task)), detail };
    if (!from) return { label: say.recallLately, detail };
    return { label: from === to ? say.recallDay(from) : say.recallDays(from, to), detail };
  }

  const context = await work.projects.task(intent.task);
  const task = labelOf(context.task);
  switch (intent.action) {
    case 'continue': {
      const { label, detail } = describeContinue(context, intent, language);
      return { label, detail: context.task.status === 'open' ? detail : `${say.reopens}, ${detail}` };
    }
    case 'stop':
      return (intent.instruction && !intent.hold ? say.stopAndSend : say.stop)(task);
    case 'diff':
    case 'done':
      return say[intent.action](task);
    case 'findings':
      if (intent.instruction !== undefined) return say.sendFindings(task, findingsToFix(context).length);
      return say.findings(
        task,
        context.project.store.count('finding', { taskId: context.task.id, state: 'open' }),
      );
    default:
      return describeFollow(work, context, intent, language);
  }
}

function describeContinue(
  context: TaskContext,
  { run: number, instruction }: Extract<Intent, { action: 'continue' }>,
  language: Language,
): ChoiceText {
  const say = readingPhrases[language];
  const task = labelOf(context.task);
  const run = runsOf(context).find((each) => each.number === number) ?? currentRun(context);
  if (!run) return say.start(task, context.project.entry().name);

  const agent = recordedAgent(context.project.entry(), run.agent);
  const { launch, standing } = readRun(context.project.store, run);
  if (instruction && agent.takesMessages === 'notes') return say.note(task);
  const replacement = replacementOf(context, run);
  if (replacement)
    return say.takeBack(task, agent.name, recordedAgent(context.project.entry(), replacement.agent).name);
  const asks = context.project.store.find('approval', { runId: run.id, state: 'pending' });
  if (instruction && asks.some(({ ask }) => ask.kind === 'questions')) return say.answer(task, agent.name);
  const live = instruction && standing === 'working' ? say.afterThisTurn : say.sameSession;
  const detail = launch ? live : agent.resumes ? say.resumes : say.fromBrief;
  return { label: (instruction ? say.send : say.continue)(task, agent.name), detail };
}

async function describeFollow(
  work: Work,
  context: TaskContext,
  intent: Extract<Intent, { action: 'review' | 'handoff' | 'retry' }>,
  language: Language,
): Promise<ChoiceText> {
  const say = readingPhrases[language];
  const task = labelOf(context.task);
  const entry = context.project.entry();
  const again = intent.action === 'review' ? previousReviewer(context, intent.agent, intent.run) : undefined;
  if (again) return say.reviewAgain(task, recordedAgent(entry, again.agent).name);

  const earlier =
    (intent.action === 'review' && runsOf(context).find(({ number }) => number === intent.run)) ||
    currentRun(context);
  const { name, problem } = await followingAgent(work, entry, {
    relation: intent.action,
    earlier,
    named: intent.agent,
  }).then(
    (agent) => ({ name: agent.name, problem: undefined }),
    (error: unknown) => ({
      name: recordedAgent(entry, intent.agent ?? say.anotherAgent).name,
      problem: messageOf(error),
    }),
  );
  const { label, detail } =
    intent.action === 'retry'
      ? say.retry(task, name, intent.directory === 'fresh')
      : say[intent.action](task, name);
  return { label, detail: problem ?? detail };
}
