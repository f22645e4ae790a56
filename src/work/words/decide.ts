import { setImmediate as breathe } from 'node:timers/promises';
import { agentsOf } from '../../agents/traits';
import type { Caller } from '../../contract/operations/callers';
import { AgentSettings } from '../../model/agent';
import type { Context } from '../../routing/context';
import type { Decision } from '../../routing/decision';
import { findTasks } from '../../routing/find-tasks';
import { languages } from '../../routing/languages/languages';
import { route } from '../../routing/route';
import { lexiconOf } from '../../routing/words/lexicon-of';
import { projectAround } from '../projects/project-at';
import { summariseTask } from '../reading/task-summary';
import type { Operation, Work } from '../work';
import { indexOfOne } from './cards';

/** Some words, and where they were said. The contract says what `task` and `focus` mean. */
export interface Utterance {
  text: string;
  directory?: string;
  task?: number;
  focus?: Focus | null;
}

interface Focus {
  task: number;
  at?: number;
}

/** The one way from words to a decision, for every channel. */
export async function decide(work: Work, utterance: Utterance, caller: Caller): Promise<Decision> {
  const { text, task } = utterance;
  const context = await contextOf(work, utterance, caller);
  if (task === undefined) return route(text, context);

  // The router sees no other task, so no words can lead to one.
  const decision = route(text, { ...context, tasks: indexOfOne(await work.projects.task(task)) });
  return decision.action === 'ask' && decision.intended?.action === 'continue'
    ? {
        action: 'continue',
        task,
        instruction: text,
        language: decision.language,
        why: 'it is for this task',
        candidates: [task],
      }
    : decision;
}

/** As many as a picker shows without scrolling far. */
const mostFound = 20;

export const findByWords: Operation<'task.find'> = async (work, { words, directory }, { caller }) => {
  const numbers = findTasks(words, await contextOf(work, { directory }, caller), mostFound);
  const found = await Promise.all(numbers.map((number) => work.projects.findTask(number)));
  return found.flatMap((held) => (held ? [summariseTask(held, caller.language)] : []));
};

/** The task that words are for unless they name another. */
export function focusOf(work: Work, { task, focus }: Omit<Utterance, 'text'>): Focus | undefined {
  if (task !== undefined) return { task };
  return focus === undefined ? work.person.get().focus : (focus ?? undefined);
}

export function timeZoneOf({ timeZone }: Caller): string {
  return timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
}

async function contextOf(work: Work, utterance: Omit<Utterance, 'text'>, caller: Caller): Promise<Context> {
  const { directory } = utterance;
  const focus = focusOf(work, utterance)?.task;
  const customAgents = work.projects.catalog.projects().flatMap(({ settings }) => settings.customAgents);
  const agents = agentsOf({ ...AgentSettings.parse({}), customAgents });
  for (const language of languages) {
    lexiconOf(language, agents);
    await breathe();
  }
  return {
    tasks: await work.cards.current(),
    focus: focus !== undefined && (await work.projects.findTask(focus)) ? focus : undefined,
    projectId: directory === undefined ? undefined : projectAround(work, directory)?.id,
    now: work.setting.now(),
    timeZone: timeZoneOf(caller),
    agents,
  };
}
