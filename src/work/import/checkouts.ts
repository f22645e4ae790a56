import fs from 'node:fs';
import path from 'node:path';
import { gitText } from '../../changes/git';
import { messageOf } from '../../model/errors';
import { isInside, realPath } from '../../platform/paths';
import type { CatalogEntry } from '../../store/catalog';
import { ownEnvironment } from '../core/environments';
import type { Work } from '../core/work';

/** A project's root and worktrees. It finds the checkout of each of thousands of directories, some deleted, without a git call for each. */
export class Checkouts {
  static async of(work: Work, { id, root, repository }: CatalogEntry): Promise<Checkouts> {
    const place = { directory: root, environment: ownEnvironment() };
    const listing = !repository
      ? ''
      : await gitText(place, ['worktree', 'list', '--porcelain']).catch((error: unknown) => {
          work.options.log.warn(`Listing worktrees for an import: ${messageOf(error)}`);
          return '';
        });
    const worktrees = [...listing.matchAll(/^worktree (.+)$/gm)].map(([, folder = '']) => realPath(folder));
    const others = work.projects.catalog.projects().filter((entry) => entry.id !== id);
    return new Checkouts([...new Set([root, ...worktrees])], new Set(others.map((entry) => entry.root)));
  }

  private readonly placed = new Map<string, string | undefined>();

  private constructor(
    readonly all: string[],
    private readonly otherRoots: Set<string>,
  ) {}

  /** The checkout that holds `directory`, unless another project or repository lies between them. */
  around(directory: string): string | undefined {
    if (!this.placed.has(directory))
      this.placed.set(directory, path.isAbsolute(directory) ? this.climb(realPath(directory)) : undefined);
    return this.placed.get(directory);
  }

  private climb(folder: string): string | undefined {
    const holders = this.all.filter((checkout) => isInside(checkout, folder));
    if (holders.length === 0) return undefined;
    const here = holders.find((checkout) => isInside(folder, checkout));
    if (here) return here;
    // A submodule's `.git` is a file, and its work is the project's.
    const foreign = this.otherRoots.has(folder) || fs.existsSync(path.join(folder, '.git', 'HEAD'));
    return foreign ? undefined : this.climb(path.dirname(folder));
  }
}
