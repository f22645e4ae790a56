import { createHash } from 'node:crypto';
import { inSlices } from './change-detector';
import type { Contents } from './contents';
import { Disk } from './disk';
import type { GitContext } from './git';
import { listDirectory } from './listing';
import { Repositories } from './repositories';

/** A short string that changes when anyone writes, adds or removes a file that is not ignored. A commit does not change it. */
export async function fingerprintOf(place: GitContext & { contents: Contents }): Promise<string> {
  const { added } = await listDirectory(
    { ...place, repositories: new Repositories() },
    place.contents,
    new Map(),
  );
  const disk = new Disk(place.directory);
  const hash = createHash('sha1');
  await inSlices([...added].sort(), (name) => {
    const stat = disk.stat(name);
    if (typeof stat === 'object') hash.update(`${name}\0${stat.mode} ${stat.size} ${stat.mtimeMs}\0`);
  });
  return hash.digest('hex');
}
