import fs from 'node:fs';
import path from 'node:path';
import type { GitContext } from './git';
import { readGitHistory, type GitHistory } from './git-history';
import { foldersOf, type Folders } from './locate';

interface Repository {
  folders: Folders;
  history: GitHistory;
}

/**
 * The repositories that checkpoints meet. Asking git where one stands takes four processes, and a turn has a checkpoint
 * for each edit and command, so git is asked again only when a file that holds the answer has changed.
 */
export class Repositories {
  private readonly known = new Map<string, { repository: Repository; fingerprint: string }>();

  /** Nothing, for a folder that is in no repository. `prefix` is its place within the checkpoint's folder. */
  async read(context: GitContext, prefix: string): Promise<Repository | undefined> {
    const { directory } = context;
    const known = this.known.get(directory);
    if (known && known.fingerprint === fingerprintOf(directory, known.repository.folders))
      return known.repository;

    // A nested repository that git will not open is only a folder.
    const folders = await (prefix ? foldersOf(context).catch(() => undefined) : foldersOf(context));
    if (!folders) return undefined;
    // Taken first, so that a commit which lands during the reading is seen next time.
    const fingerprint = fingerprintOf(directory, folders);
    const repository = { folders, history: await readGitHistory(context, prefix, folders.own) };
    // Whether a subfolder counts as in the repository depends on ignore rules too.
    if (folders.checkout === directory) this.known.set(directory, { repository, fingerprint });
    return repository;
  }
}

function fingerprintOf(directory: string, { own, common }: Folders): string {
  const head = stateOf(path.join(own, 'HEAD'));
  const branch = /^ref: (.+)/.exec(head)?.[1] ?? 'HEAD';
  const ofOwn = ['logs/HEAD', 'MERGE_HEAD', 'AUTO_MERGE', 'SQUASH_MSG', 'reftable/tables.list'];
  const ofCommon = [branch, 'refs/stash', 'logs/refs/stash', 'packed-refs', 'reftable/tables.list'];
  const files = [
    path.join(directory, '.git'),
    ...ofOwn.map((name) => path.join(own, name)),
    ...ofCommon.map((name) => path.join(common, name)),
  ];
  return [head, ...files.map(stateOf)].join('\0');
}

/** A ref can be rewritten within one tick of the file clock at the same size, so small files count by their text. */
function stateOf(file: string): string {
  try {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (!stat?.isFile()) return String(stat?.ino);
    return stat.size < 4096 ? fs.readFileSync(file, 'utf8') : `${stat.ino} ${stat.size} ${stat.mtimeMs}`;
  } catch {
    // Git has just replaced it, or keeps its refs in another way.
    return 'unreadable';
  }
}
