import type { FileVersion } from '../model/file-change';
import { gitList, type Place } from './git';

/** A file as a tree or the index holds it. */
export interface GitEntry {
  mode: FileVersion['mode'];
  blob: string;
}

export const gitModes = { file: '100644', executable: '100755', symlink: '120000' } as const;

/** Nothing, for a submodule, a folder or an absent side. */
export function gitEntry(gitMode = '', blob = ''): GitEntry | undefined {
  const mode = modes.get(gitMode);
  return mode && { mode, blob };
}

const modes = new Map<string, GitEntry['mode']>(
  (['file', 'executable', 'symlink'] as const).map((mode) => [gitModes[mode], mode]),
);

/** Runs `diff-tree` or `diff-index`, for the paths under the place's directory. */
export async function rawDiff(place: Place, [command, ...args]: [string, ...string[]]) {
  const records = await gitList(place, [command, '-z', '--no-renames', '--relative', ...args, '--']);
  return records.flatMap((record, at) => {
    if (at % 2) return [];
    const [oldMode, newMode, oldBlob, newBlob] = record.slice(1).split(' ');
    return [
      { name: records[at + 1] ?? '', from: gitEntry(oldMode, oldBlob), to: gitEntry(newMode, newBlob) },
    ];
  });
}
