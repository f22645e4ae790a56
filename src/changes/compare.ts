import type { FileChange } from '../model/file-change';
import type { Contents } from './contents';
import { byEachPath, describeAll, sameVersion, type Difference } from './describe';

/** What would turn attempt `a`'s result into `b`'s. A file that only one changed is, for the other, as it began. */
export function compare(a: FileChange[], b: FileChange[], contents: Contents): Promise<FileChange[]> {
  const files = new Map<string, Difference>();
  for (const { path, before, after, marks } of byEachPath(a))
    files.set(path, { path, before: after, after: before, marks });
  for (const file of byEachPath(b)) {
    const other = files.get(file.path);
    files.set(
      file.path,
      other ? { ...file, before: other.before, marks: [...new Set([...other.marks, ...file.marks])] } : file,
    );
  }
  return describeAll(
    [...files.values()].filter(({ before, after }) => !sameVersion(before, after)),
    contents,
  );
}
