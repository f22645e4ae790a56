import fs from 'node:fs';
import { fingerprintOf } from '../../changes/fingerprint';
import { groupBy } from '../../model/group-by';
import type { Run } from '../../model/run';
import { isInside } from '../../platform/paths';
import { put } from '../../store/change';
import type { OpenProject } from '../core/projects';
import { runsOf } from '../core/run-state';
import { perWork, type Work } from '../core/work';

/** Changes come in bursts, as when many files are saved, and each look at a directory costs a call of git. */
const settleMs = 500;

/** Marks as stale the checks of these tasks' runs whose files have changed, whoever changed them. */
export function noticeStaleChecks(project: OpenProject, taskIds: string[]): Promise<void> {
  return compareFiles(project, freshlyChecked(project, taskIds));
}

/** The latest files that the person saved in the editor. */
const savesOf = perWork((): { file: string; at: number }[] => []);
const mostSaves = 100;

export function noteSavedFile(work: Work, file: string): void {
  const saves = savesOf(work);
  if (saves.push({ file, at: work.options.now() }) > mostSaves) saves.shift();
  staleWatchOf(work).touched(file);
}

/** Whether the person or an agent may have written in `directory` since that time. */
export function wasInUse(work: Work, { store }: OpenProject, directory: string, since: number): boolean {
  const turns = [
    ...store.pick('turn', ['runId'], { state: 'running' }),
    ...store.pick('turn', ['runId'], { endedAt: { from: since + 1 } }),
  ];
  return (
    savesOf(work).some(({ file, at }) => at >= since && isInside(directory, file)) ||
    store.count('run', { id: turns.map(({ runId }) => runId), role: 'work', directory }) > 0
  );
}

/** Looks for stale checks wherever a task has just done something, or the person may have. */
export const staleWatchOf = perWork((work: Work) => {
  let [tasks, files] = [new Set<number>(), new Set<string>()];
  let timer: NodeJS.Timeout | undefined;

  async function look(): Promise<void> {
    const [changedTasks, changedFiles] = [tasks, [...files]];
    [tasks, files] = [new Set(), new Set()];
    for (const project of await work.projects.all()) {
      const { store } = project;
      const checked = store.pick('run', ['taskId', 'directory'], { checkedFiles: { from: '' } });
      if (checked.length === 0) continue;
      // A task that is at work changes all the time. It is looked at when its turn has ended.
      const places = store
        .find('task', { number: [...changedTasks] })
        .filter(({ id }) => store.count('turn', { taskId: id, state: 'running' }) === 0)
        .flatMap((task) => runsOf({ project, task }).map(({ directory }) => directory));
      const paths = [...places, ...changedFiles];
      const touched = checked.filter(({ directory }) => paths.some((file) => isInside(directory, file)));
      await noticeStaleChecks(
        project,
        touched.map(({ taskId }) => taskId),
      );
    }
  }

  function lookSoon(): void {
    timer ??= setTimeout(() => {
      // A store that closes meanwhile has nothing left to mark.
      void look()
        .catch(() => undefined)
        .finally(() => {
          timer = undefined;
          if (tasks.size + files.size > 0) lookSoon();
        });
    }, settleMs).unref();
  }

  const stopListening = work.projects.changes.add((task) => {
    if (task === undefined) return;
    tasks.add(task);
    lookSoon();
  });
  return {
    /** This file, or something in this folder, may have changed. */
    touched(file: string): void {
      files.add(file);
      lookSoon();
    },
    close(): void {
      stopListening();
      clearTimeout(timer);
    },
  };
});

/** A fingerprint of the files in `directory`. Nothing, if they cannot be read just now. */
export function filesIn(project: OpenProject, directory: string): Promise<string | undefined> {
  return project
    .environment()
    .then((environment) => fingerprintOf({ directory, environment, contents: project.contents }))
    .catch(() => undefined);
}

function freshlyChecked({ store }: OpenProject, taskIds: string[]): Run[] {
  const open = store.pick('task', ['id'], { id: taskIds, status: 'open' });
  return store.find('run', { taskId: open.map(({ id }) => id), checkedFiles: { from: '' } });
}

async function compareFiles(project: OpenProject, runs: Run[]): Promise<void> {
  const { store } = project;
  for (const [directory = '', checked] of groupBy(runs, ({ check }) => check?.directory)) {
    // A worktree that was removed comes back as it was.
    if (!fs.existsSync(directory)) continue;
    const files = await filesIn(project, directory);
    for (const { id, checkedFiles } of checked) {
      const run = store.first('run', { id, checkedFiles });
      if (run && files !== undefined && files !== checkedFiles)
        project.commit(store.get('task', run.taskId), [put('run', { ...run, checkedFiles: undefined })]);
    }
  }
}
