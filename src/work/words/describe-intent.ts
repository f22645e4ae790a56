import type { Step } from '../../contract/intent';
import { describeOptions } from '../../contract/labels';
import { counted, joined, msg, type Text } from '../../i18n/phrase';
import { textOf } from '../../model/errors';
import { RunOptions } from '../../model/run';
import { labelOf } from '../../model/task';
import { oneLine } from '../../model/text';
import { newTask } from '../../routing/decision';
import { recordedAgent } from '../core/agents';
import type { TaskContext } from '../core/projects';
import { agentNameOf, currentRun, readRun, replacementOf, runsOf } from '../core/run-state';
import type { Work } from '../core/work';
import { previousReviewer } from '../review/review-again';
import { findingsToFix } from '../review/send-findings';
import { followingAgent } from '../runs/start-run';
import { homeForNewTask, type Utterance } from './decide';

/** Where some words were said, and by whose clocks. */
export type Place = Omit<Utterance, 'text'> & { timeZone?: string };

type Row = [label: Text, detail: Text];
type IntentTo<Action> = Extract<Step, { action: Action }>;

/** What acting on `intent` would do, in words for a row of a picker. */
export async function describeIntent(work: Work, intent: Step, utterance: Place): Promise<Row> {
  if (intent.action === 'new') return describeNew(work, intent, utterance);
  if (intent.action === 'recall')
    return [await recallLabel(work, intent), msg`from the record, no agent starts`];
  if (intent.action === 'status')
    return [msg`Show what needs you and what is working`, msg`from the record, no agent starts`];
  if (intent.action === 'remember') return [await rememberLabel(work, intent), msg`kept, no turn starts`];
  if (intent.action === 'backlog') {
    const name = (await homeForNewTask(work, utterance, intent.project).catch(() => undefined))?.entry.name;
    if (!name) return [msg`Work through the backlog`, msg`needs a project`];
    return intent.work
      ? [
          msg`Work through the backlog of ${name}`,
          joined([msg`each task in a worktree`, intent.untilGreen && msg`until green`], ', '),
        ]
      : [msg`Stop working through the backlog of ${name}`, msg`what has started goes on`];
  }
  if (intent.task === newTask) return [onNewTask[intent.action] ?? msg`Go on with it`, ''];

  const context = await work.projects.task(intent.task);
  const task = labelOf(context.task);
  switch (intent.action) {
    case 'continue': {
      const [label, detail] = describeContinue(context, intent);
      return [label, joined([context.task.status !== 'open' && msg`reopens the task`, detail], ', ')];
    }
    case 'stop':
      return [msg`Interrupt ${task}`, msg`its session stays`];
    case 'redirect': {
      const words =
        (await work.projects.task(intent.from)).project.store.get('message', intent.message)?.text ?? '';
      return [msg`Move "${oneLine(words, 60)}" to ${task}`, msg`takes it back from #${intent.from}`];
    }
    case 'undo':
    case 'revert':
    case 'step':
      return [msg`Undo`, task];
    case 'configure': {
      const options = describeOptions(RunOptions.safeParse(intent.options).data ?? {});
      return [msg`Switch ${task} to ${options}`, msg`from its next turn`];
    }
    case 'schedule':
      return [msg`Start ${task} later`, startsAt(intent.at, utterance) ?? msg`only written down`];
    case 'diff':
      return [msg`Show the changes of ${task}`, msg`the diff`];
    case 'done':
      return [msg`Mark ${task} done`, msg`ends its sessions`];
    case 'check':
      return [msg`Run the check of ${task}`, context.project.entry().settings.check ?? ''];
    case 'pr':
      return [msg`Open a pull request for ${task}`, msg`commits and pushes its changes`];
    case 'findings': {
      if (intent.instruction === undefined)
        return [msg`Choose findings to send · ${task}`, counted(openFindingCount(context), 'open finding')];
      const findings = counted(findingsToFix(context).length, 'finding');
      return [msg`Send ${findings} and these words · ${task}`, msg`the ticked ones, or all if none is`];
    }
    default:
      return describeFollow(work, context, intent);
  }
}

const onNewTask: Partial<Record<Step['action'], Text>> = {
  review: msg`Have it reviewed`,
  handoff: msg`Hand it off`,
  done: msg`Mark it done`,
};

export async function describeSteps(work: Work, steps: Step[]): Promise<Text> {
  const rows = await Promise.all(steps.map((step) => describeIntent(work, step, {})));
  return joined(
    rows.map(([label]) => label),
    ' → ',
  );
}

export function openFindingCount({ project, task }: TaskContext): number {
  return project.store.count('finding', { taskId: task.id, state: 'open' });
}

async function describeNew(work: Work, intent: IntentTo<'new'>, utterance: Place): Promise<Row> {
  const place = await homeForNewTask(work, utterance, intent.project).catch(() => undefined);
  const { issue, after, at, cron } = intent;
  const goal = issue ? msg`issue ${issue}` : oneLine(intent.instruction, 60);
  const agent = place && intent.agent && recordedAgent(place.entry, intent.agent).name;
  return [
    agent ? msg`New task "${goal}" with ${agent}` : msg`New task "${goal}"`,
    joined(
      [
        place ? msg`in ${place.entry.name}` : msg`needs a project`,
        intent.worktree && msg`in a fresh worktree`,
        intent.untilGreen && msg`until green`,
        after !== undefined && msg`when #${after} is done`,
        startsAt(at, utterance),
        cron && msg`repeats at "${cron}"`,
        intent.start === false && msg`only written down`,
      ],
      ', ',
    ),
  ];
}

function startsAt(at: number | undefined, { timeZone }: Place): Text | undefined {
  const time = at && new Date(at).toLocaleString('sv', { timeZone }).slice(0, -3);
  return time ? msg`starts at ${time}` : undefined;
}

async function recallLabel(work: Work, { task, from, to }: IntentTo<'recall'>): Promise<Text> {
  if (task !== undefined)
    return msg`Recall what happened with ${labelOf((await work.projects.task(task)).task)}`;
  if (!from) return msg`Recall what happened lately`;
  if (!to) return msg`Recall what happened since ${from}`;
  return from === to ? msg`Recall what happened on ${from}` : msg`Recall what happened from ${from} to ${to}`;
}

async function rememberLabel(
  work: Work,
  { task = 0, project, instruction }: IntentTo<'remember'>,
): Promise<Text> {
  const line = oneLine(instruction, 60);
  if (project === undefined)
    return msg`Remember "${line}" for ${labelOf((await work.projects.task(task)).task)}`;
  return msg`Remember "${line}" for every task of ${(await work.projects.open(project)).entry().name}`;
}

function describeContinue(
  context: TaskContext,
  { run: number, instruction, agent }: IntentTo<'continue'>,
): Row {
  const { project } = context;
  const task = labelOf(context.task);
  const run = runsOf(context).find((each) => each.number === number) ?? currentRun(context);
  const starter = agent && recordedAgent(project.entry(), agent).name;
  if (!run)
    return [
      starter ? msg`Start ${task} with ${starter}` : msg`Start ${task}`,
      msg`its first run, in ${project.entry().name}`,
    ];

  const { name, takesMessages, resumes } = recordedAgent(project.entry(), run.agent);
  if (instruction && takesMessages === 'notes') return [msg`Add a note to ${task}`, msg`kept, never typed`];
  const replacement = replacementOf(context, run);
  if (replacement)
    return [
      msg`Go back to ${name} · ${task}`,
      msg`stops ${agentNameOf(context, replacement)}, which took over`,
    ];
  const approvals = project.store.find('approval', { runId: run.id, state: 'pending' });
  if (instruction && approvals.some(({ ask }) => ask.kind === 'questions'))
    return [msg`Answer ${name} · ${task}`, msg`its question waits`];

  const label = instruction ? msg`Send to ${name} · ${task}` : msg`Continue ${task} with ${name}`;
  const { launch, standing } = readRun(project.store, run);
  if (!launch) return [label, resumes ? msg`resumes its conversation` : msg`starts from the brief`];
  return [
    label,
    instruction && standing === 'working' ? msg`same session, after this turn` : msg`same session`,
  ];
}

async function describeFollow(
  work: Work,
  context: TaskContext,
  intent: IntentTo<'review' | 'handoff' | 'retry' | 'rival'>,
): Promise<Row> {
  const task = labelOf(context.task);
  const entry = context.project.entry();
  const reviewer = intent.action === 'review' && previousReviewer(context, intent.agent, intent.run);
  if (reviewer)
    return [msg`Review ${task} again with ${agentNameOf(context, reviewer)}`, msg`what changed since`];

  const named = intent.action === 'review' && runsOf(context).find(({ number }) => number === intent.run);
  const wanted = { relation: intent.action, earlier: named || currentRun(context), named: intent.agent };
  const [name, problem]: [Text, Text?] = await followingAgent(work, entry, wanted).then(
    (agent) => [agent.name],
    (error: unknown) => [
      intent.agent ? recordedAgent(entry, intent.agent).name : msg`another agent`,
      textOf(error),
    ],
  );
  switch (intent.action) {
    case 'review':
      return [msg`Review ${task} with ${name}`, problem ?? msg`second run, read-only`];
    case 'handoff':
      return [msg`Hand ${task} to ${name}`, problem ?? msg`takes over from the brief`];
    case 'rival':
      return [
        msg`Try ${task} with ${name} as well`,
        problem ?? msg`in a worktree of its own, at the same time`,
      ];
    case 'retry': {
      const where =
        intent.directory === 'fresh' ? msg`in a fresh worktree` : msg`same directory, files as they are`;
      return [msg`Retry ${task} with ${name}`, problem ?? where];
    }
  }
}
