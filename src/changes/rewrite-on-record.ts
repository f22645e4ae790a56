import type { Contents } from './contents';
import type { Difference } from './describe';
import type { GitIndex, IndexUpdate } from './git-index';
import { inverseOf, rewrite } from './rewrite';

interface Rewriting {
  directory: string;
  differences: Difference[];
  contents: Contents;
  index: GitIndex | undefined;
  updates: IndexUpdate[];
}

/** Rewrites the files, updates the index and calls `record`: all three, or none. What is not on record cannot be undone. */
export async function rewriteOnRecord(
  { directory, differences, contents, index, updates }: Rewriting,
  record: () => void,
): Promise<void> {
  await rewrite(directory, differences, contents);
  let updated: IndexUpdate[] = [];
  try {
    await index?.update(updates);
    updated = updates;
    record();
  } catch (error) {
    await rewrite(directory, differences.map(inverseOf), contents);
    await index?.update(updated.map(({ path }) => index.asRead(path)));
    throw error;
  }
}
