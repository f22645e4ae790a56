import { agentsOf } from '../../agents/registry';
import { Step } from '../../contract/intent';
import { timeZoneOf, type Caller } from '../../contract/operations/callers';
import type { Language } from '../../i18n/languages';
import { msg } from '../../i18n/phrase';
import { AgentSettings } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { looksLikeCommand } from '../../model/message';
import type { Decision, RoutedIntent } from '../../routing/decision';
import { findTasks } from '../../routing/finder/find-tasks';
import { asksToFixFindings } from '../../routing/requests/labels';
import { route } from '../../routing/route';
import type { RoutingContext } from '../../routing/task-index';
import { projectAround, projectAt, type ProjectLocation } from '../core/find-project';
import type { TaskContext } from '../core/projects';
import { currentRun, replacementOf, runsOf } from '../core/run-state';
import { followRedirects } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { indexOfOne, taskIndexOf } from '../memory/finder-index';
import { summariseTask } from '../tasks/task-summary';

/** Some words, and where they were said. The contract says what `task` and `focus` mean. */
export interface Utterance {
  text: string;
  directory?: string;
  task?: number;
  focus?: Focus | null;
  attachments?: unknown[];
  now?: boolean;
}

interface Focus {
  task: number;
  at?: number;
}

/** The one way from words to a decision, for every channel. */
export async function decide(work: Work, utterance: Utterance, caller: Caller): Promise<Decision> {
  const { text, task } = utterance;
  const context = await contextOf(work, utterance, caller);
  // A command, an attachment or "send now" is for an agent, whatever the words seem to ask.
  if (looksLikeCommand(text) || utterance.attachments?.length || utterance.now)
    return asMessage(text, context.focus ?? task);
  // Where the words are bound to a task, the router sees no other, so none can lead to one.
  const tasks = task === undefined ? context.tasks : indexOfOne(await work.projects.task(task));
  const decision = route(text, { ...context, tasks });
  const isAstray =
    task !== undefined &&
    decision.action === 'ask' &&
    decision.because !== 'unsure' &&
    decision.intended?.action === 'continue';
  if (isAstray) return asMessage(text, task);
  // In a project with no check of its own, "run the checks" is for the agent.
  const checked =
    decision.action === 'check' && !decision.next ? await work.projects.task(decision.task) : undefined;
  return checked && !checked.project.entry().settings.check ? asMessage(text, checked.task.number) : decision;
}

function asMessage(instruction: string, task: number | undefined): Decision {
  const rest = { instruction, language: 'en', why: msg`a follow-up for the agent` } as const;
  return task === undefined
    ? { action: 'new', ...rest, candidates: [] }
    : { action: 'continue', task, ...rest, candidates: [task] };
}

/** As many as a picker shows without scrolling far. */
const mostFound = 20;

export const findByWords: Operation<'task.find'> = async (work, { words, directory }, { caller }) => {
  const numbers = findTasks(words, await contextOf(work, { directory }, caller), mostFound);
  const found = await Promise.all(numbers.map((number) => work.projects.findTask(number)));
  return found.flatMap((context) => (context ? [summariseTask(context)] : []));
};

/** The task that words are for unless they name another. */
export function focusOf(work: Work, { task, focus }: Omit<Utterance, 'text'>): Focus | undefined {
  if (task !== undefined) return { task };
  return focus === undefined ? work.person.get().focus : (focus ?? undefined);
}

async function contextOf(
  work: Work,
  utterance: Omit<Utterance, 'text'>,
  caller: Caller,
): Promise<RoutingContext> {
  const { directory } = utterance;
  const focus = focusOf(work, utterance)?.task;
  const customAgents = work.projects.catalog.projects().flatMap(({ settings }) => settings.customAgents);
  const agents = agentsOf({ ...AgentSettings.parse({}), customAgents });
  return {
    tasks: await taskIndexOf(await work.projects.all()),
    projects: work.projects.catalog.projects(),
    focus: focus !== undefined && (await work.projects.findTask(focus)) ? focus : undefined,
    projectId: directory === undefined ? undefined : projectAround(work, directory)?.id,
    now: work.options.now(),
    timeZone: timeZoneOf(caller),
    agents,
  };
}

/** Completes what the router read with what only the record knows: which run is meant, and whether findings wait. */
export function intentFor(
  named: TaskContext,
  routed: Exclude<RoutedIntent, { action: 'redirect' }>,
  language: Language,
): Step {
  const context = followRedirects(named);
  const task = context.task.number;
  const runs = runsOf(context);
  const lastBy = (agent: string | undefined, role?: string) =>
    runs.findLast(
      (run) => (agent === undefined || run.agent === agent) && (role === undefined || run.role === role),
    );

  switch (routed.action) {
    case 'continue': {
      const { instruction, agent, reviewer, options } = routed;
      if (runs.length === 0) return { action: 'continue', task, instruction, agent, options };
      if (reviewer) return { action: 'continue', task, run: lastBy(agent, 'review')?.number, instruction };
      const hasFindings =
        context.project.store.count('finding', { taskId: context.task.id, state: 'open' }) > 0;
      const fixes = hasFindings && instruction ? asksToFixFindings(instruction) : undefined;
      if (fixes === 'only') return { action: 'findings', task };
      if (fixes) return { action: 'findings', task, instruction };
      if (agent === undefined || agent === currentRun(context, runs)?.agent)
        return { action: 'continue', task, instruction };
      const run = lastBy(agent);
      if (!run) return { action: 'handoff', task, agent, instruction };
      const takeBack = replacementOf(context, run) && true;
      return { action: 'continue', task, run: run.number, instruction, takeBack };
    }
    case 'review': {
      const { agent, author, instruction, options } = routed;
      return {
        action: 'review',
        task,
        agent,
        instruction,
        options,
        run: author ? lastBy(author, 'work')?.number : undefined,
      };
    }
    case 'recall':
      return { action: 'recall', task, from: routed.from, to: routed.to, language };
    case 'remember': {
      const { scope, instruction } = routed;
      return { action: 'remember', instruction, ...(scope ? { project: context.project.id } : { task }) };
    }
    default:
      return Step.parse({ ...routed, task });
  }
}

/** Where a new task goes: the project that was named, or where the person is; away from any folder, where their focus is, or the only project. */
export async function homeForNewTask(
  work: Work,
  where: Omit<Utterance, 'text'>,
  project?: string,
): Promise<ProjectLocation> {
  const isHere = where.directory !== undefined && projectAround(work, where.directory)?.id === project;
  if (project !== undefined && !isHere) {
    const entry = (await work.projects.open(project)).entry();
    return { entry, checkout: entry.root };
  }
  if (where.directory !== undefined) return projectAt(work, where.directory);
  const focus = await work.projects.findTask(focusOf(work, where)?.task ?? 0);
  const [only, ...others] = work.projects.catalog.projects();
  const entry = focus?.project.entry() ?? (others.length === 0 ? only : undefined);
  if (entry) return { entry, checkout: entry.root };
  throw new DevamError('bad-input', msg`A new task needs a project. Open its folder, or choose one.`);
}
