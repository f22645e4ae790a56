import fs from 'node:fs';
import { gitText } from '../../changes/git';
import { checkoutOf } from '../../changes/locate';
import { patchOf, type ObjectFormat } from '../../changes/patch';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import { put } from '../../store/change';
import { ownEnvironment } from '../projects/environments';
import type { OpenProject } from '../projects/open-project';
import { runNamed, runsOf } from '../reading/runs-of';
import { seenChanges } from '../tasks/mark-seen';
import { freshTask } from '../tasks/with-task';
import type { Operation } from '../work';
import { diffOf } from './diff-of';
import { readNow } from './read-now';
import { isAt } from './steps';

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

export const makePatch: Operation<'changes.patch'> = async (work, { task, scope, path = '' }, { caller }) => {
  const held = await work.projects.task(task);
  await readNow(work, held, runsOf(held));
  const whole = await diffOf(held, scope, caller.language, { toApply: true });
  const diff = { ...whole, files: whole.files.filter((file) => isAt(path, file.path)) };
  const patch = await patchOf(diff.files, held.project.contents, await objectFormat(held.project));
  return { diff, patch: patch.toString('base64') };
};

async function objectFormat(project: OpenProject): Promise<ObjectFormat> {
  const place = { directory: project.entry().root, environment: ownEnvironment() };
  if (!fs.existsSync(place.directory) || !(await checkoutOf(place))) return 'sha1';
  return (await gitText(place, ['rev-parse', '--show-object-format'])) === 'sha256' ? 'sha256' : 'sha1';
}

export const readContents: Operation<'changes.read'> = async (work, { task, hash }) => {
  const { project } = await work.projects.task(task);
  const bytes = await project.contents.read(hash);
  if (bytes.length > limits.textBytes)
    throw new DevamError(
      'too-large',
      `This file is over ${limits.textBytes / 2 ** 20} MiB, which is too large to show.`,
    );
  return bytes.toString('base64');
};
