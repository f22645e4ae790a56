import { createHash } from 'node:crypto';
import path from 'node:path';
import { positionOf } from '../../changes/locate';
import { copyIncluded } from '../../changes/worktree-include';
import { addWorktree } from '../../changes/worktrees';
import type { Language } from '../../contract/language';
import { DevamError, messageOf } from '../../model/errors';
import type { Run, Worktree } from '../../model/run';
import { changePhrases } from '../phrases/change-phrases';
import type { Held } from '../projects/open-project';
import type { Work } from '../work';
import { runSetup } from './run-setup';

/** Whoever waits for the worktree. */
interface Onlooker {
  progress: (text: string) => void;
  language: Language;
}

/** A new worktree for a task's run, at the commit that the task started from, ready to work in. */
export async function makeWorktree(
  work: Work,
  held: Held,
  run: Pick<Run, 'id' | 'number'>,
  onlooker: Onlooker,
) {
  const { project, task } = held;
  const { name } = project.entry();
  const [first] = project.store.pick(
    'turn',
    ['before'],
    { taskId: task.id },
    { order: 'startedAt', limit: 1 },
  );
  const base = first?.before?.head ?? (await positionOf(task.directory, await project.environment())).head;
  if (!base) {
    const next = 'Make a first commit, or work in the folder itself.';
    throw new DevamError(
      'git',
      `A worktree needs a git repository with a commit, and ${name} is not one. ${next}`,
    );
  }

  // Numbers alone can repeat, as after a run was moved. With the run's id, only a repeated request gets the same name.
  const slug = `${task.number}-${run.number}-${createHash('sha256').update(run.id).digest('hex').slice(0, 4)}`;
  const directory = path.join(work.setting.home.worktrees, `${name}-${slug}`);
  const worktree = { branch: `devam/${slug}`, base };
  return { directory, worktree, warnings: await build(held, directory, worktree, onlooker) };
}

/** A run never falls back on the main checkout: its worktree is made again, or it does not start. */
export async function rebuildWorktree(
  held: Held,
  { directory, worktree }: Run,
  language: Language,
): Promise<string[]> {
  if (!worktree) return [];
  const warnings = await build(held, directory, worktree, { progress: () => undefined, language });
  return [changePhrases[language].remadeWorktree(worktree.branch), ...warnings];
}

/** Answers with warnings: a set-up that fails leaves a worktree that the agent can still mend. */
async function build(
  { project }: Held,
  directory: string,
  worktree: Worktree,
  { progress, language }: Onlooker,
): Promise<string[]> {
  const { root, settings } = project.entry();
  const environment = await project.environment();
  progress(changePhrases[language].makingWorktree);
  await addWorktree({ root, directory, ...worktree, environment });
  try {
    await copyIncluded(root, directory, environment);
    if (settings.worktreeSetup)
      await runSetup({ command: settings.worktreeSetup, directory, environment, progress });
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}
