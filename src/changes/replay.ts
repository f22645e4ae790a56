import { joined, msg, type Text } from '../i18n/phrase';
import type { FileVersion } from '../model/file-change';
import { oneLine } from '../model/text';
import { bytesOf, saveVersion, type Contents } from './contents';
import { sameVersion, splitRenames, type Difference } from './file-changes';
import { staysInside } from './file-names';
import { isBinary } from './line-diff';
import { mergeText, type Neighbours } from './merge-text';

type Side = FileVersion | undefined;

/** Why a file cannot be changed as asked. `because` completes a sentence that begins with the path. */
export interface Conflict {
  path: string;
  line?: number;
  because: Text;
}

/** The first few conflicts, for an error message. */
export function describeConflicts(conflicts: Conflict[]): Text {
  const first = conflicts
    .slice(0, 5)
    .map(({ path, line, because }) => joined([oneLine(path) + (line ? `:${line}` : ''), because]));
  const more = conflicts.length - first.length;
  return joined([...first, more > 0 && msg`and ${more} more`], '; ');
}

/** A conflict with its three sides, when it is one that a person could resolve in a merge editor. */
export interface MergeConflict extends Conflict {
  sides?: { base: Side; ours: Side; theirs: Side };
}

/** What changes are replayed onto: a directory, the index, or versions in memory. */
export interface Target {
  read(name: string): Promise<Side>;
  contents: Contents;
  neighbours: Neighbours;
  /** No name can lead anywhere, so none is refused. */
  inMemory?: boolean;
}

/**
 * Works out, three-way and in order, what making `changes` would do to the target. It writes nothing there.
 * A file that clashes appears in `differences` as git would leave it: with markers, or as the side that survives.
 */
export async function replay(
  changes: Difference[],
  target: Target,
): Promise<{ differences: Difference[]; clashes: MergeConflict[] }> {
  const files = new Map<string, Difference>();
  const clashes = new Map<string, MergeConflict>();
  const open = async (path: string) => {
    const known = files.get(path);
    if (known) return known;
    const now = await target.read(path);
    const file: Difference = { path, before: now, after: now, marks: [] };
    files.set(path, file);
    return file;
  };

  for (const { path, renamedFrom = path, before, after } of changes) {
    if (!target.inMemory && !(staysInside(path) && staysInside(renamedFrom))) {
      clashes.set(path, { path, because: msg`is outside the working directory` });
      continue;
    }
    const [from, to] = [await open(renamedFrom), await open(path)];
    if (from !== to && from.after && to.after) {
      clashes.set(path, { path, because: msg`already exists, so ${renamedFrom} cannot take its name` });
      continue;
    }
    const { version, clash } = await mergeFile(
      { base: before, ours: from.after ?? to.after, theirs: after },
      target,
    );
    from.after = undefined;
    to.after = version;
    if (clash && !clashes.has(path)) clashes.set(path, { path, ...clash });
  }
  const differences = [...files.values()].filter(({ before, after }) => !sameVersion(before, after));
  return { differences, clashes: [...clashes.values()] };
}

/** Like `replay`, onto versions in memory. Undefined if there is a conflict. */
export async function replayOnto(
  versions: ReadonlyMap<string, Side>,
  changes: Difference[],
  contents: Contents,
): Promise<Difference[] | undefined> {
  const read = (name: string) => Promise.resolve(versions.get(name));
  const { differences, clashes } = await replay(changes, {
    read,
    contents,
    neighbours: 'merge',
    inMemory: true,
  });
  return clashes.length > 0 ? undefined : differences;
}

export function inverseOf({ path, renamedFrom, before, after }: Difference): Difference {
  return {
    path: renamedFrom ?? path,
    renamedFrom: renamedFrom && path,
    before: after,
    after: before,
    marks: [],
  };
}

/** Each file's changes in order, under the last name it had. */
export function groupByFile(files: Difference[]): Map<string, Difference[]> {
  const groups = new Map<string, Difference[]>();
  const groupOf = new Map<string, string>();
  for (const file of files) {
    const same = !file.renamedFrom && groups.get(file.path);
    if (same) {
      same.push(file);
      continue;
    }
    const keys = new Set([file.renamedFrom ?? file.path, file.path].map((name) => groupOf.get(name) ?? name));
    const changes = [...[...keys].flatMap((key) => groups.get(key) ?? []), file];
    for (const key of keys) groups.delete(key);
    groups.set(file.path, changes);
    for (const { path } of splitRenames(changes)) groupOf.set(path, file.path);
  }
  return groups;
}

async function mergeFile(
  sides: NonNullable<MergeConflict['sides']>,
  { contents, neighbours }: Target,
): Promise<{ version: Side; clash?: Omit<MergeConflict, 'path'> }> {
  const { base, ours, theirs } = sides;
  const all = [base, ours, theirs];
  const clash = (because: Text) => ({ version: ours ?? theirs, clash: { because, sides } });

  if (sameVersion(ours, theirs) && !sameVersion(base, theirs)) return { version: ours };
  const skipped = all.find((side) => side?.skipped)?.skipped;
  if (skipped) {
    const because =
      skipped === 'too-large' ? msg`is too large for Devam to keep a copy of` : msg`could not be read`;
    return { version: ours, clash: { because } };
  }
  if (sameVersion(ours, base)) return { version: theirs };
  if (!ours) return clash(msg`has been deleted or moved since`);
  if (!theirs) return clash(msg`has been edited since, and would be deleted`);
  if (all.some((side) => side?.mode === 'symlink'))
    return clash(msg`is or was a link, and has been changed since`);

  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  if (ours.hash === base?.hash) return { version: { ...theirs, mode } };
  if (theirs.hash === base?.hash || theirs.hash === ours.hash) return { version: { ...ours, mode } };

  const bytes = {
    base: await bytesOf(base, contents),
    ours: await bytesOf(ours, contents),
    theirs: await bytesOf(theirs, contents),
  };
  if (Object.values(bytes).some(isBinary)) return clash(msg`is binary, and has been changed since`);
  const merged = mergeText(bytes, neighbours);
  const version = await saveVersion(mode, merged.bytes, contents);
  if (merged.line === undefined) return { version };
  return { version, clash: { line: merged.line, because: msg`has other edits to the same lines`, sides } };
}
