import type { Sent } from '../../contract/result';
import type { Task } from '../../model/task';
import { labelOf, titleFrom } from '../../model/title';
import { put } from '../../store/change';
import { requireReachable } from '../callers/remote';
import { outcomePhrases } from '../phrases/outcome-phrases';
import { namedAgent } from '../projects/agents';
import { ownEnvironment } from '../projects/environments';
import { projectAt } from '../projects/project-at';
import { runsOf } from '../reading/runs-of';
import { firstAgent } from '../runs/choose-agent';
import { reportSent } from '../runs/report-sent';
import { firstPlace, startRun } from '../runs/start-run';
import type { Operation, Work } from '../work';
import { baseIn } from '../worktrees/make-worktree';
import { checkMessage } from './check-text';
import { moveFocus } from './focus';

export const createTask: Operation<'task.create'> = async (work, input, visitor): Promise<Sent> => {
  const { prompt = '' } = input;
  const { language } = visitor.caller;
  if (input.prompt !== undefined || !input.start) checkMessage(prompt);
  const { entry, checkout } = await projectAt(work, input.directory);
  const project = await work.projects.open(entry.id);
  const agent = input.agent === undefined ? await firstAgent(work, entry) : namedAgent(entry, input.agent);
  if (input.start) requireReachable(agent, visitor.caller);
  // Refused before it is written down, as a task keeps its wish for a worktree and could never start.
  if (input.worktree) await baseIn(checkout, ownEnvironment());

  const now = work.setting.now();
  const task: Task = project.store.get('task', input.id) ?? {
    id: input.id,
    number: work.projects.catalog.nextTaskNumber(),
    title: titleFrom(prompt),
    titledBy: 'prompt',
    formerTitles: [],
    goal: prompt,
    notes: '',
    status: 'open',
    directory: checkout,
    agent: input.agent,
    apart: input.worktree || undefined,
    createdAt: now,
    touchedAt: now,
  };
  project.commit(task, [put('task', task)]);
  // Writing something down for later must not draw the next follow-up away from the work at hand.
  if (input.start || !(await isAtWork(work))) moveFocus(work, task, undefined, now);
  if (!input.start)
    return { task: task.number, summary: outcomePhrases[language].wroteDown(labelOf(task)), warnings: [] };

  const held = { project, task };
  const words = { id: input.id, text: prompt, route: 'a new task' };
  const plan = { agent, place: firstPlace(task), words };
  return reportSent(work, held, language, () => startRun(work, held, plan, visitor));
};

async function isAtWork(work: Work): Promise<boolean> {
  const focus = await work.projects.findTask(work.person.get().focus?.task ?? 0);
  return focus?.task.status === 'open' && runsOf(focus).length > 0;
}
