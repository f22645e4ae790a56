import type { AgentSummary } from '../../contract/summaries';
import { msg } from '../../i18n/phrase';
import type { AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { Relation, Run } from '../../model/run';
import type { Task } from '../../model/task';
import { newId } from '../../platform/ids';
import type { CatalogEntry } from '../../store/catalog';
import { put } from '../../store/change';
import { createWorktree } from '../changes/make-worktree';
import { attemptOf } from '../changes/task-changes';
import { namedAgent, surveyAgents } from '../core/agents';
import { progressTo, type Connection } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { currentRun, runsOf } from '../core/run-state';
import { StartStopped } from '../core/stoppable';
import { earlierTasks, freshTask, moveFocus } from '../core/task-state';
import type { Work } from '../core/work';
import { firstPreamble } from '../memory/preambles';
import { describeRelated, relatedTasks } from '../memory/related-tasks';
import { launch } from './launch';
import { prepareMessage, queueMessage, type OutgoingMessage } from './messages';
import type { StartedRun } from './report-sent';
import { resumeRun } from './resume-run';

interface RunPlan {
  agent: AgentTraits;
  /** Where it works: where the task or an earlier run is, or a new worktree from the task's starting point. */
  place: Pick<Run, 'directory' | 'worktree'> | 'fresh';
  follows?: Run['follows'];
  /** A first run that is given none has those that its task was written down with. */
  options?: Run['options'];
  /** Its id becomes the run's too. */
  words: OutgoingMessage;
  /** It starts by itself, so it must not draw the person's next follow-up. */
  unattended?: boolean;
}

/** Adds a run to a task and starts its agent. Hold the task's lock. */
export async function startRun(
  work: Work,
  context: TaskContext,
  plan: RunPlan,
  connection: Connection,
): Promise<StartedRun> {
  const { project, task } = context;
  const { agent, follows } = plan;
  const repeated = project.store.get('run', plan.words.id);
  if (repeated) return { ...(await resumeRun(work, context, repeated)), way: 'new', messageId: repeated.id };

  const number = (runsOf(context).at(-1)?.number ?? 0) + 1;
  if (number === 1 && connection.caller.insideRun)
    throw new DevamError(
      'refused',
      msg`From inside a run no task can be started. #${task.number} waits for the person.`,
    );
  const place = number === 1 && isResultElsewhere(context) ? 'fresh' : plan.place;
  const source = place === 'fresh' ? task : place;
  const draft = number === 1 ? withGoalsParts(task, plan.words) : plan.words;
  const words = await prepareMessage(
    context,
    { agent, directory: source.directory, words: draft },
    connection.caller,
  );
  const progress = progressTo(connection, words.id);
  const { directory, worktree, warnings } =
    place === 'fresh'
      ? await createWorktree(work, context, { id: words.id, number }, progress)
      : { ...place, warnings: [] };

  const isFirst = number === 1 && words.text !== '' && !words.command && agent.takesMessages !== 'notes';
  const related = isFirst ? await relatedTasks(work, context, words.text) : [];
  if (related.length > 0)
    project.commit(task, [
      put('task', { ...freshTask(context), related: related.map((each) => each.task.id) }),
    ]);

  if (plan.unattended && !freshTask(context).queued) throw new StartStopped();
  const now = work.options.now();
  const run: Run = {
    id: words.id,
    taskId: task.id,
    number,
    agent: agent.id,
    role: follows?.relation === 'review' ? 'review' : 'work',
    options: plan.options ?? (number === 1 && agent.id === task.agent ? task.options : undefined),
    directory,
    worktree,
    follows,
    createdAt: now,
    // Nothing can go before a command, so what is remembered reaches the agent as news.
    toldUntil: words.command ? 0 : now,
  };
  const background = words.preamble || firstPreamble(context, describeRelated(related));
  const briefed = words.command ? words : { ...words, preamble: background || undefined };
  const speaks = words.text !== '' || words.preamble !== undefined;
  // A schedule stays as it is. Otherwise only the backlog's own start stays queued, until its agent has been launched.
  const kept =
    plan.unattended || task.repeats ? {} : { queued: undefined, queuedOn: undefined, startsAt: undefined };
  if (number === 1)
    project.commit(task, [
      put('task', { ...freshTask(context), proposed: undefined, startFailure: undefined, ...kept }),
    ]);
  project.commit(task, [
    put('run', run),
    ...(speaks ? queueMessage(work, context, { run, agent, words: briefed }, connection.caller) : []),
  ]);
  if (!plan.unattended) moveFocus(work, task, run, now);
  await launch(work, context, run, {
    id: newId(),
    runId: run.id,
    state: 'starting',
    createdAt: now,
    openedAt: now,
  });
  return { run, way: 'new', messageId: words.id, warnings };
}

function withGoalsParts({ goalBy, attachments = [] }: Task, words: OutgoingMessage): OutgoingMessage {
  return {
    // With a preamble it is text, so that an agent's goal cannot be a slash command.
    ...(goalBy && { preamble: '' }),
    ...words,
    attachments: [...attachments, ...(words.attachments ?? [])],
  };
}

export function firstPlace(task: Task): RunPlan['place'] {
  return task.apart ? 'fresh' : task;
}

/** Whether the task is to build on work that is not in its own directory, so that it needs a worktree made from that. */
function isResultElsewhere(context: TaskContext): boolean {
  const [earlier] = earlierTasks(context, ({ after }) => after).filter((each) => currentRun(each));
  const run = earlier && currentRun(earlier);
  return (
    run !== undefined && earlier !== undefined && attemptOf(earlier, run).directory !== context.task.directory
  );
}

/** The agent that a task which was only written down starts with. */
export async function agentForTask(work: Work, { project, task }: TaskContext): Promise<AgentTraits> {
  return task.agent ? namedAgent(project.entry(), task.agent) : firstAgent(work, project.entry());
}

const isAgent = ({ takesMessages }: AgentTraits) => takesMessages !== 'notes';

/** The default agent, or another that is installed. If none is, the default, whose launch will say what is missing. */
export async function firstAgent(work: Work, entry: CatalogEntry): Promise<AgentTraits> {
  const agents = await surveyAgents(work, entry).catch(() => []);
  const found = agents.find(
    (agent) => !agent.problem && (isAgent(agent) || agent.id === entry.settings.defaultAgent),
  );
  return found ?? namedAgent(entry, entry.settings.defaultAgent);
}

/** The agent for a run that follows `earlier`. Throws, before anything is recorded, if it cannot do the job. */
export async function followingAgent(
  work: Work,
  entry: CatalogEntry,
  { relation, earlier, named }: { relation: Relation; earlier?: Pick<Run, 'agent'>; named?: string },
): Promise<AgentTraits> {
  const agents = await surveyAgents(work, entry);
  const id = named ?? (relation === 'retry' ? earlier?.agent : undefined);
  const agent = id === undefined ? anotherAgent(agents, relation, earlier?.agent) : namedAgent(entry, id);
  const problem = agents.find((each) => each.id === agent.id)?.problem;
  if (problem) throw new DevamError('agent-missing', problem);
  if (relation === 'review' && !agent.reviews) {
    throw new DevamError(
      'refused',
      msg`Devam has no way to keep ${agent.name} from writing. Review with Claude Code or Codex, or give it \`readOnly\` arguments in devam.customAgents.`,
    );
  }
  return agent;
}

/** Prefers an agent other than the earlier one. A review or a rival may fall back on the same; a hand-off may not. */
function anotherAgent(agents: AgentSummary[], relation: Relation, earlier: string | undefined): AgentTraits {
  const able = agents.filter(
    (agent) => !agent.problem && (relation === 'review' ? agent.reviews : isAgent(agent)),
  );
  const agent = able.find(({ id }) => id !== earlier) ?? (relation === 'handoff' ? undefined : able[0]);
  if (agent) return agent;
  throw new DevamError(
    'agent-missing',
    msg`No other agent was found. Install Claude Code or Codex; \`devam doctor\` says more.`,
  );
}
