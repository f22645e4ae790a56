import { createHash } from 'node:crypto';
import path from 'node:path';
import { positionOf } from '../../changes/locate';
import { restoreIgnored } from '../../changes/worktree-ignored';
import { copyIncluded } from '../../changes/worktree-include';
import { addWorktree, removeWorktree } from '../../changes/worktrees';
import type { Language } from '../../i18n/languages';
import type { Environment } from '../../model/agent';
import { DevamError, messageOf } from '../../model/errors';
import type { Run, Worktree } from '../../model/run';
import { changePhrases } from '../core/phrases/change-phrases';
import type { TaskContext } from '../core/projects';
import type { Work } from '../core/work';
import { runSetup, stoppable } from './worktree-setup';

/** Whoever waits for the worktree. */
interface ProgressOptions {
  progress: (text: string) => void;
  language: Language;
}

/** A new worktree for a task's run, at the commit that the task started from, ready to work in. */
export async function makeWorktree(
  work: Work,
  context: TaskContext,
  run: Pick<Run, 'id' | 'number'>,
  onlooker: ProgressOptions,
) {
  const { project, task } = context;
  const { name } = project.entry();
  const [first] = project.store.pick(
    'turn',
    ['before'],
    { taskId: task.id },
    { order: 'startedAt', limit: 1 },
  );
  const base = first?.before?.head ?? (await baseIn(task.directory, await project.environment()));

  // Numbers alone can repeat, as after a run was moved. With the run's id, only a repeated request gets the same name.
  const slug = `${task.number}-${run.number}-${createHash('sha256').update(run.id).digest('hex').slice(0, 4)}`;
  const directory = path.join(work.options.home.worktrees, `${name}-${slug}`);
  const worktree = { branch: `devam/${slug}`, base };
  const warnings = await build(work, context, { number: run.number, directory, worktree }, onlooker);
  return { directory, worktree, warnings };
}

/** The commit that a worktree of this checkout would start from. */
export async function baseIn(checkout: string, environment: Environment): Promise<string> {
  const { head } = await positionOf(checkout, environment);
  if (head) return head;
  const next = 'Make a first commit, or ask for the task without a worktree.';
  throw new DevamError(
    'git',
    `A worktree needs a git repository with a commit, and ${checkout} is not one. ${next}`,
  );
}

/** A run never falls back on the main checkout: its worktree is made again, or it does not start. */
export async function rebuildWorktree(
  work: Work,
  context: TaskContext,
  { number, directory, worktree }: Run,
  language: Language,
): Promise<string[]> {
  if (!worktree) return [];
  const warnings = await build(
    work,
    context,
    { number, directory, worktree },
    { progress: () => undefined, language },
  );
  return [changePhrases[language].remadeWorktree(worktree.branch), ...warnings];
}

/** Answers with warnings: a set-up that fails leaves a worktree that the agent can still mend. */
function build(
  work: Work,
  { project, task }: TaskContext,
  { number, directory, worktree }: { number: number; directory: string; worktree: Worktree },
  { progress, language }: ProgressOptions,
): Promise<string[]> {
  return stoppable(work, { task: task.number, run: number }, async (signal) => {
    const { root, settings } = project.entry();
    const environment = await project.environment();
    const request = { root, directory, ...worktree, environment };
    const warnings = [];
    progress(changePhrases[language].makingWorktree);
    await addWorktree(request);
    try {
      await copyIncluded(root, directory, environment);
      if (settings.worktreeSetup)
        await runSetup({ command: settings.worktreeSetup, directory, environment, progress, signal });
    } catch (error) {
      warnings.push(messageOf(error));
    }
    // Half set up, it would pass for ready the next time, or belong to no run at all.
    if (signal.aborted) await removeWorktree({ ...request, unused: true });
    else restoreIgnored(directory);
    return warnings;
  });
}
