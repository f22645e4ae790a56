import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { staysInside } from '../../changes/names';
import { DevamError } from '../../model/errors';
import { oneLine } from '../../model/text';
import type { Home } from '../../platform/home';
import { isInside } from '../../platform/inside';
import { relocated, type Bundle } from './project-format';

/**
 * The tasks with their directories on this machine. One in the project keeps its place under `root`. One of Devam's
 * worktrees gets a place in `home`, where Continue makes it again. Any other becomes the root, and is `displaced`.
 */
export function rebase(
  tasks: Bundle[],
  root: string,
  home: Home,
): { tasks: Bundle[]; displaced: Set<string> } {
  const worktrees = new Set(
    tasks.flatMap(({ runs }) => runs.flatMap((run) => (run.worktree ? run.directory : []))),
  );
  const displaced = new Set<string>();
  const place = (directory: string) => {
    if (worktrees.has(directory)) {
      const slug = createHash('sha256').update(`${root}\0${directory}`).digest('hex').slice(0, 10);
      return path.join(home.worktrees, `${path.basename(root)}-${slug}`);
    }
    if (directory === '.') return root;
    if (path.win32.isAbsolute(directory)) {
      displaced.add(directory);
      return root;
    }
    const here = path.join(root, directory);
    if (staysInside(directory) && (!fs.existsSync(here) || isInside(root, fs.realpathSync(here))))
      return here;
    throw new DevamError(
      'bad-input',
      `Nothing was restored: the directory "${oneLine(directory)}" is not inside the project.`,
    );
  };
  return { tasks: tasks.map((task) => relocated(task, place)), displaced };
}
