import { locate } from '../../changes/locate';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { isInside } from '../../platform/paths';
import type { CatalogEntry } from '../../store/catalog';
import { ownEnvironment } from './environments';
import type { Work } from './work';

/** A project, and the checkout or worktree of it that was meant. */
export interface ProjectLocation {
  entry: CatalogEntry;
  checkout: string;
}

export async function projectAt(work: Work, directory: string): Promise<ProjectLocation> {
  const place = await findProjectAt(work, directory);
  if (place) return place;
  throw new DevamError(
    'not-found',
    msg`${directory} is not in any of Devam's projects. Run \`devam project add\` there, or open it in a trusted window.`,
  );
}

export async function findProjectAt(work: Work, directory: string): Promise<ProjectLocation | undefined> {
  const { root, checkout } = await locate(directory, ownEnvironment());
  const same = work.projects.catalog.projects().find((entry) => entry.root === root);
  if (same) return { entry: same, checkout };
  const around = projectAround(work, checkout);
  return around && { entry: around, checkout: around.root };
}

/** The innermost project whose root holds `directory`. It asks git nothing, so it does not know worktrees. */
export function projectAround(work: Work, directory: string): CatalogEntry | undefined {
  const holders = work.projects.catalog.projects().filter(({ root }) => isInside(root, directory));
  return holders.sort((a, b) => b.root.length - a.root.length)[0];
}
