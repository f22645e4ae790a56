import type { AgentTraits } from '../../model/agent';
import type { Run } from '../../model/run';
import type { Task } from '../../model/task';
import { newId } from '../../platform/ids';
import { put } from '../../store/change';
import { notesFor } from '../briefs/brief';
import type { Visitor } from '../callers/audience';
import type { Held } from '../projects/open-project';
import { runsOf } from '../reading/runs-of';
import { launch } from '../sessions/launch';
import { moveFocus } from '../tasks/focus';
import type { Work } from '../work';
import { makeWorktree } from '../worktrees/make-worktree';
import { queueMessage, type Words } from './queue-message';
import type { Begun } from './report-sent';
import { takeUp } from './take-up';

interface Plan {
  agent: AgentTraits;
  /** Where it works: where the task or an earlier run is, or a new worktree from the task's starting point. */
  place: Pick<Run, 'directory' | 'worktree'> | 'fresh';
  follows?: Run['follows'];
  /** Their id becomes the run's too. */
  words: Words;
}

/** Adds a run to a task and starts its agent. Call it with the task's queue held. */
export async function startRun(work: Work, held: Held, plan: Plan, visitor: Visitor): Promise<Begun> {
  const { project, task } = held;
  const { agent, place, follows, words } = plan;
  const { language } = visitor.caller;
  const repeated = project.store.get('run', words.id);
  if (repeated) return { ...(await takeUp(work, held, repeated, language)), way: 'new', messageId: words.id };

  const number = (runsOf(held).at(-1)?.number ?? 0) + 1;
  const progress = (text: string) => void visitor.send({ type: 'progress', id: words.id, text });
  const { directory, worktree, warnings } =
    place === 'fresh'
      ? await makeWorktree(work, held, { id: words.id, number }, { progress, language })
      : { ...place, warnings: [] };

  const now = work.setting.now();
  const run: Run = {
    id: words.id,
    taskId: task.id,
    number,
    agent: agent.id,
    role: follows?.relation === 'review' ? 'review' : 'work',
    directory,
    worktree,
    follows,
    createdAt: now,
    toldUntil: now,
  };
  const briefed = { ...words, preamble: words.preamble ?? notesFor(held) };
  const speaks = words.text !== '' || words.preamble !== undefined;
  project.commit(task, [
    put('run', run),
    ...(speaks ? queueMessage(work, held, { run, agent, words: briefed }, visitor.caller) : []),
  ]);
  moveFocus(work, task, run, now);
  await launch(work, held, run, {
    id: newId(),
    runId: run.id,
    state: 'starting',
    createdAt: now,
    openedAt: now,
  });
  return { run, way: 'new', messageId: words.id, warnings };
}

export function firstPlace(task: Task): Plan['place'] {
  return task.apart ? 'fresh' : task;
}
