import type { Choice, Intent } from '../../contract/intent';
import type { Language } from '../../contract/language';
import { messageOf } from '../../model/errors';
import { oneLine } from '../../model/text';
import { labelOf } from '../../model/title';
import { waitingReviewer } from '../findings/review-again';
import { findingsToFix } from '../findings/send-findings';
import { readingPhrases } from '../phrases/reading-phrases';
import { recordedAgent } from '../projects/agents';
import type { Held } from '../projects/open-project';
import { readRun } from '../reading/run-state';
import { currentRun, replacementOf, runsOf } from '../reading/runs-of';
import { followingAgent } from '../runs/choose-agent';
import type { Work } from '../work';
import type { Utterance } from './decide';
import { homeForNewTask } from './home-for-new-task';

type Words = Pick<Choice, 'label' | 'detail'>;

/** What acting on `intent` would do, in words for a row of a picker. */
export async function describeIntent(
  work: Work,
  intent: Intent,
  { language, ...where }: Utterance & { language: Language },
): Promise<Words> {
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

  const held = await work.projects.task(intent.task);
  const task = labelOf(held.task);
  switch (intent.action) {
    case 'continue': {
      const { label, detail } = describeContinue(held, intent, language);
      return { label, detail: held.task.status === 'open' ? detail : `${say.reopens}, ${detail}` };
    }
    case 'stop':
      return (intent.instruction && !intent.hold ? say.stopAndSend : say.stop)(task);
    case 'diff':
    case 'done':
      return say[intent.action](task);
    case 'findings':
      if (intent.instruction !== undefined) return say.sendFindings(task, findingsToFix(held).length);
      return say.findings(task, held.project.store.count('finding', { taskId: held.task.id, state: 'open' }));
    default:
      return describeFollow(work, held, intent, language);
  }
}

function describeContinue(
  held: Held,
  { run: number, instruction }: Extract<Intent, { action: 'continue' }>,
  language: Language,
): Words {
  const say = readingPhrases[language];
  const task = labelOf(held.task);
  const run = runsOf(held).find((each) => each.number === number) ?? currentRun(held);
  if (!run) return say.start(task, held.project.entry().name);

  const agent = recordedAgent(held.project.entry(), run.agent);
  const { launch, standing } = readRun(held.project.store, run);
  if (instruction && agent.takesMessages === 'notes') return say.note(task);
  const replacement = replacementOf(held, run);
  if (replacement)
    return say.takeBack(task, agent.name, recordedAgent(held.project.entry(), replacement.agent).name);
  const asks = held.project.store.find('approval', { runId: run.id, state: 'pending' });
  if (instruction && asks.some(({ ask }) => ask.kind === 'questions')) return say.answer(task, agent.name);
  const live = instruction && standing === 'working' ? say.afterThisTurn : say.sameSession;
  const detail = launch ? live : agent.resumes ? say.resumes : say.fromBrief;
  return { label: (instruction ? say.send : say.continue)(task, agent.name), detail };
}

async function describeFollow(
  work: Work,
  held: Held,
  intent: Extract<Intent, { action: 'review' | 'handoff' | 'retry' }>,
  language: Language,
): Promise<Words> {
  const say = readingPhrases[language];
  const task = labelOf(held.task);
  const entry = held.project.entry();
  const again = intent.action === 'review' ? waitingReviewer(held, intent.agent, intent.run) : undefined;
  if (again) return say.reviewAgain(task, recordedAgent(entry, again.agent).name);

  const earlier =
    (intent.action === 'review' && runsOf(held).find(({ number }) => number === intent.run)) ||
    currentRun(held);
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
