import type { Choice, Intent } from '../../contract/intent';
import { messageOf } from '../../model/errors';
import { oneLine, plural } from '../../model/text';
import { labelOf } from '../../model/title';
import { waitingReviewer } from '../findings/review-again';
import { recordedAgent } from '../projects/agents';
import type { Held } from '../projects/open-project';
import { readRun } from '../reading/run-state';
import { currentRun, runsOf } from '../reading/runs-of';
import { followingAgent } from '../runs/choose-agent';
import type { Work } from '../work';
import { homeForNewTask } from './home-for-new-task';

type Words = Omit<Choice, 'intent'>;

/** What acting on `intent` would do, in words for a row of a picker. */
export async function describeIntent(
  work: Work,
  intent: Intent,
  directory: string | undefined,
): Promise<Words> {
  if (intent.action === 'new') {
    const place = await homeForNewTask(work, directory).catch(() => undefined);
    const agent = place && intent.agent ? ` with ${recordedAgent(place.entry, intent.agent).name}` : '';
    const label = `New task "${oneLine(intent.instruction, 60)}"${agent}`;
    return { label, detail: place ? `in ${place.entry.name}` : 'needs a project' };
  }
  if (intent.action === 'recall') {
    const period =
      intent.from &&
      (intent.from === intent.to ? `on ${intent.from}` : `from ${intent.from} to ${intent.to ?? 'now'}`);
    const about =
      intent.task === undefined
        ? (period ?? 'lately')
        : `with ${labelOf((await work.projects.task(intent.task)).task)}`;
    return { label: `Recall what happened ${about}`, detail: 'from the record, no agent starts' };
  }

  const held = await work.projects.task(intent.task);
  const task = labelOf(held.task);
  switch (intent.action) {
    case 'continue':
      return describeContinue(held, intent);
    case 'diff':
      return { label: `Show the changes of ${task}`, detail: 'the diff' };
    case 'stop':
      return { label: `Interrupt ${task}`, detail: 'its session stays' };
    case 'done':
      return { label: `Mark ${task} done`, detail: 'ends its sessions' };
    case 'findings': {
      const open = held.project.store.count('finding', { taskId: held.task.id, state: 'open' });
      return { label: `Choose findings to send · ${task}`, detail: `${plural(open, 'finding')} open` };
    }
    default:
      return describeFollow(work, held, intent);
  }
}

function describeContinue(
  held: Held,
  { run: number, instruction }: Extract<Intent, { action: 'continue' }>,
): Words {
  const task = labelOf(held.task);
  const run = runsOf(held).find((each) => each.number === number) ?? currentRun(held);
  if (!run) return { label: `Start ${task}`, detail: `its first run, in ${held.project.entry().name}` };

  const agent = recordedAgent(held.project.entry(), run.agent);
  const { launch, standing } = readRun(held.project.store, run);
  if (instruction && agent.takesMessages === 'notes')
    return { label: `Add a note to ${task}`, detail: 'kept, never typed' };
  const live = instruction && standing === 'working' ? 'same session, after this turn' : 'same session';
  const detail = launch ? live : agent.resumes ? 'resumes its conversation' : 'starts from the brief';
  return {
    label: instruction ? `Send to ${agent.name} · ${task}` : `Continue ${task} with ${agent.name}`,
    detail,
  };
}

async function describeFollow(
  work: Work,
  held: Held,
  intent: Extract<Intent, { action: 'review' | 'handoff' | 'retry' }>,
): Promise<Words> {
  const task = labelOf(held.task);
  const entry = held.project.entry();
  const again = intent.action === 'review' ? waitingReviewer(held, intent.agent) : undefined;
  if (again)
    return {
      label: `Review ${task} again with ${recordedAgent(entry, again.agent).name}`,
      detail: 'what changed since',
    };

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
      name: recordedAgent(entry, intent.agent ?? 'another agent').name,
      problem: messageOf(error),
    }),
  );
  if (intent.action === 'review')
    return { label: `Review ${task} with ${name}`, detail: problem ?? 'second run, read-only' };
  if (intent.action === 'handoff')
    return { label: `Hand ${task} to ${name}`, detail: problem ?? 'takes over from the brief' };
  const where = intent.directory === 'fresh' ? 'in a fresh worktree' : 'same directory, files as they are';
  return { label: `Retry ${task} with ${name}`, detail: problem ?? where };
}
