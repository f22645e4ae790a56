import { DevamError } from '../model/errors';
import type { FileChange, FileVersion } from '../model/file-change';
import { bytesOf, hashOf, saveVersion, type Contents } from './contents';
import { byEachPath, sameVersion, type Difference } from './describe';
import { Disk } from './disk';
import { git, gitList, type Place } from './git';
import { GitIndex, type IndexUpdate } from './git-index';
import { checkoutOf, realDirectory } from './locate';
import { byPath, joinRecords, staysInside } from './names';
import { replay, type Conflict } from './replay';
import { stillToMake } from './still-to-make';

/**
 * Stages these changes and no other edit, in the same files or elsewhere. What cannot be told apart is left.
 * Given several turns' files, oldest first, it also leaves out what was edited between them.
 * `leave` gives a reason for each path that is not to be staged.
 */
export async function stage(
  request: Place & { files: FileChange[]; contents: Contents; leave?: ReadonlyMap<string, string> },
): Promise<{ staged: string[]; left: Conflict[] }> {
  const { contents, environment } = request;
  const place = { directory: await realDirectory(request.directory), environment };
  if (!(await checkoutOf(place))) {
    throw new DevamError(
      'git',
      `Nothing can be staged: ${place.directory} is not in a git repository, or git is not installed.`,
    );
  }
  const index = await GitIndex.read(place);
  const disk = new Disk(place.directory);
  const unstaged = new Set(
    await gitList(place, ['ls-files', '-z', '--modified', '--others', '--exclude-standard']),
  );
  const [left, whole, updates]: [Conflict[], string[], IndexUpdate[]] = [[], [], []];

  for (const [path, changes] of groupByFile(request.files)) {
    const names = byEachPath(changes).map((file) => file.path);
    const because = whyNot(names, index);
    const withheld = names.map((name) => request.leave?.get(name)).find(Boolean);
    if (because) {
      left.push({ path, because });
    } else if (!names.some((name) => unstaged.has(name))) {
      continue;
    } else if (withheld) {
      left.push({ path, because: withheld });
    } else if (await isAllThereIs(changes, index, disk, contents)) {
      whole.push(path);
    } else {
      const merged = await mergeIntoIndex(changes, index, contents);
      if ('because' in merged) left.push({ path, because: merged.because });
      else updates.push(...merged);
    }
  }

  await index.update(updates);
  if (whole.length > 0)
    await git(place, ['update-index', '--add', '--replace', '-z', '--stdin'], { input: joinRecords(whole) });
  return { staged: [...whole, ...updates.map(({ path }) => path)].sort(), left: left.sort(byPath) };
}

/** Each file's changes in order, under the last name it had. */
function groupByFile(files: Difference[]): Map<string, Difference[]> {
  const groups = new Map<string, Difference[]>();
  const groupOf = new Map<string, string>();
  for (const file of files) {
    const keys = new Set([file.renamedFrom ?? file.path, file.path].map((name) => groupOf.get(name) ?? name));
    const changes = [...[...keys].flatMap((key) => groups.get(key) ?? []), file];
    for (const key of keys) groups.delete(key);
    groups.set(file.path, changes);
    for (const { path } of byEachPath(changes)) groupOf.set(path, file.path);
  }
  return groups;
}

function whyNot(names: string[], index: GitIndex): string | undefined {
  if (!names.every(staysInside)) return 'is outside the working directory';
  if (names.some((name) => index.unmerged.has(name))) return 'has an unresolved conflict';
  const nested = names.map((name) => index.nestedAround(name)).find(Boolean);
  return nested && `belongs to the repository in ${nested}`;
}

/** Whether one edit or addition leads from the index to the file on disk, so that git can stage the whole file. */
async function isAllThereIs(
  [change, ...more]: Difference[],
  index: GitIndex,
  disk: Disk,
  contents: Contents,
): Promise<boolean> {
  if (!change?.after || change.renamedFrom !== undefined || more.length > 0) return false;
  const { path, before, after } = change;
  const entry = index.entries.get(path);
  // `git add --intent-to-add` leaves an empty entry.
  const startsHere = before
    ? entry?.mode === before.mode && entry.blob === before.hash
    : !entry || entry.blob === hashOf(Buffer.alloc(0));
  return startsHere && sameVersion(await disk.save(path, contents), after);
}

/** Merges one file's changes in git's own form of it, after filters and line-ending conversion. */
async function mergeIntoIndex(
  changes: Difference[],
  index: GitIndex,
  contents: Contents,
): Promise<IndexUpdate[] | { because: string }> {
  const cleaned = async (name: string, side: FileVersion | undefined) => {
    if (!side?.hash) return side;
    const entry = await index.clean(name, side, contents);
    return entry.blob === side.hash ? side : saveVersion(side.mode, await index.bytesOf(entry), contents);
  };

  const clean = [];
  for (const file of changes) {
    const before = await cleaned(file.renamedFrom ?? file.path, file.before);
    clean.push({ ...file, before, after: await cleaned(file.path, file.after) });
  }
  const target = {
    read: (name: string) => index.save(name, contents),
    contents,
    neighbours: 'merge',
  } as const;
  const { differences, clashes } = await replay(await stillToMake(clean, target), target);
  const [clash] = clashes;
  if (clash) return clash.sides ? { because: 'holds other work that cannot be told apart from this' } : clash;
  return Promise.all(
    differences.map(async ({ path, after }): Promise<IndexUpdate> => ({
      path,
      stages: [after && (await index.store(after.mode, await bytesOf(after, contents)))],
    })),
  );
}
