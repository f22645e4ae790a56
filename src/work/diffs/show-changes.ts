import { patchOf } from '../../changes/patch';
import { put } from '../../store/change';
import { runNamed, runsOf } from '../reading/runs-of';
import { seenChanges } from '../tasks/mark-seen';
import { freshTask } from '../tasks/with-task';
import type { Operation } from '../work';
import { diffOf } from './diff-of';
import { readNow } from './read-now';

export const listChanges: Operation<'changes.list'> = async (work, { task, scope, look }, { caller }) => {
  const held = await work.projects.task(task);
  if (!look || !caller.trusted) return diffOf(held, scope, caller.language);
  await readNow(work, held, runsOf(held));
  const lookedAt = work.setting.now();
  const diff = await diffOf(held, scope, caller.language);
  // One turn, or two attempts side by side, is not a look at everything that is new.
  if (scope.of !== 'turn' && scope.of !== 'attempts') {
    const seen = seenChanges(held, [runNamed(held, diff.run)]);
    held.project.commit(held.task, [put('task', { ...freshTask(held), lookedAt }), ...seen]);
  }
  return diff;
};

export const makePatch: Operation<'changes.patch'> = async (work, { task, scope }, { caller }) => {
  const held = await work.projects.task(task);
  await readNow(work, held, runsOf(held));
  const diff = await diffOf(held, scope, caller.language);
  return { diff, patch: (await patchOf(diff.files, held.project.contents)).toString('base64') };
};

export const readContents: Operation<'changes.read'> = async (work, { task, hash }) => {
  const { project } = await work.projects.task(task);
  return (await project.contents.read(hash)).toString('base64');
};
