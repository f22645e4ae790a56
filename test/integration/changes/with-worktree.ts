import { applyChanges, worktreeChanges } from '../../../src/changes/apply';
import { addWorktree } from '../../../src/changes/worktrees';
import { environment, start, workdir } from './workdir';

/** A checkout, and a worktree of it in `../tree`. */
export async function withWorktree(setUp = start) {
  const checkout = workdir(setUp);
  const { directory: root, outside, contents, sh } = checkout;
  const request = {
    root,
    directory: `${outside}/tree`,
    branch: 'devam/1',
    base: sh('git rev-parse HEAD'),
    environment,
  };
  await addWorktree(request);
  const changes = () => worktreeChanges({ ...request, contents });
  const apply = async () => applyChanges({ ...checkout.place, files: await changes() });
  return { ...checkout, request, changes, apply, inTree: (script) => sh(`cd ../tree; ${script}`) };
}
