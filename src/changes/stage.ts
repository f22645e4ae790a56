import { msg, type Text } from '../i18n/phrase';
import { DevamError } from '../model/errors';
import type { FileVersion } from '../model/file-change';
import type { IndexUpdate } from '../model/revert';
import { firstAndLastVersions } from './combine';
import { hashOf, type Contents } from './contents';
import { Disk } from './disk';
import { sameVersion, splitRenames, type Difference } from './file-changes';
import { byPath, staysInside } from './file-names';
import { gitList, type GitContext, type GitEntry } from './git';
import { GitIndex } from './git-index';
import { realDirectory } from './locate';
import { groupByFile, inverseOf, replay, replayOnto, type Conflict } from './replay';

type Versions = ReadonlyMap<string, FileVersion | undefined>;

interface Storing {
  index: GitIndex;
  contents: Contents;
}

interface Staging extends Storing {
  /** The paths that a commit would change, each with what HEAD has there. */
  staged: ReadonlyMap<string, GitEntry | undefined>;
}

export interface StageRequest extends GitContext {
  /** Several turns' files, oldest first. What was edited between them is left out. */
  files: Difference[];
  contents: Contents;
  /** A reason for each path that is not to be staged. */
  leave?: ReadonlyMap<string, Text>;
}

interface Staged {
  staged: string[];
  /** Paths at which the index held these changes already. */
  alreadyStaged: string[];
  /** Paths at which the index holds other changes. */
  alsoStaged: string[];
  left: Conflict[];
}

/** Stages these changes and no other edit, in the same files or elsewhere. What cannot be told apart is left. */
export async function stage(request: StageRequest): Promise<Staged> {
  const { contents, environment } = request;
  const place = { directory: await realDirectory(request.directory), environment };
  const index = await GitIndex.read(place);
  if (!index) {
    throw new DevamError(
      'git',
      msg`Nothing can be staged: ${place.directory} is not in a git repository, or git is not installed.`,
    );
  }
  const staging = { index, staged: await index.staged(), contents };
  const disk = new Disk(place.directory);
  const unstaged = new Set(
    await gitList(place, ['ls-files', '-z', '--modified', '--others', '--exclude-standard']),
  );
  const [left, whole, updates]: [Conflict[], string[], IndexUpdate[]] = [[], [], []];
  const already = new Set<string>();
  const others = new Set(staging.staged.keys());

  for (const [path, changes] of groupByFile(request.files)) {
    const names = namesOf(changes);
    const because = whyNotStageable(names, index);
    if (because) {
      left.push({ path, because });
      for (const name of names) others.delete(name);
      continue;
    }
    for (const [name, without] of await withoutChanges(changes, staging)) {
      already.add(name);
      if (sameEntry(without, staging.staged.get(name))) others.delete(name);
    }

    const withheld = names.map((name) => request.leave?.get(name)).find(Boolean);
    if (!names.some((name) => unstaged.has(name))) {
      continue;
    } else if (withheld) {
      left.push({ path, because: withheld });
    } else if (await canStageWholeFile(changes, index, disk, contents)) {
      whole.push(path);
    } else {
      const merged = await mergeIntoIndex(changes, staging);
      if ('because' in merged) left.push({ path, because: merged.because });
      else updates.push(...merged);
    }
  }

  await index.update(updates, whole);
  const staged = [...whole, ...updates.map(({ path }) => path)].sort();
  for (const path of staged) already.delete(path);
  return {
    staged,
    alreadyStaged: [...already].sort(),
    alsoStaged: [...others].sort(),
    left: left.sort(byPath),
  };
}

/**
 * Makes the changes in an index of our own, which holds a commit. Resolves to the files that it left: those in `leave`,
 * and those that do not fit that commit.
 */
export async function stageOnCommit(
  request: StageRequest & { index: string; takeWhole?: boolean },
): Promise<Conflict[]> {
  const { contents, takeWhole } = request;
  const index = await GitIndex.read(request);
  if (!index) throw new DevamError('git', msg`${request.directory} is not in a git repository.`);
  const disk = new Disk(request.directory);
  const [left, whole, updates]: [Conflict[], string[], IndexUpdate[]] = [[], [], []];
  for (const [path, changes] of groupByFile(request.files)) {
    const names = namesOf(changes);
    const because = whyNotStageable(names, index);
    const withheld = names.map((name) => request.leave?.get(name)).find(Boolean);
    const { last } = firstAndLastVersions(changes);
    if (because) {
      left.push({ path, because });
    } else if (!withheld && (await canStageWholeFile(changes, index, disk, contents))) {
      whole.push(path);
    } else if (![...last].every(([name, after]) => isVersion(index.entry(name), after))) {
      const merged = await mergeIntoIndex(changes, { index, contents });
      const reason = 'because' in merged ? merged.because : merged.length > 0 && withheld;
      if (reason && takeWhole) whole.push(...names);
      else if (reason) left.push({ path, because: reason });
      else if (Array.isArray(merged)) updates.push(...merged);
    }
  }
  await index.update(updates, whole);
  return left.sort(byPath);
}

/** The updates that take these changes out of the index, as far as they are staged and not committed. */
export async function planUnstage(
  files: Difference[],
  index: GitIndex,
  contents: Contents,
): Promise<IndexUpdate[]> {
  const staging = { index, staged: await index.staged(), contents };
  const updates = [];
  for (const changes of groupByFile(files).values()) {
    if (whyNotStageable(namesOf(changes), index)) continue;
    for (const [name, entry] of await withoutChanges(changes, staging))
      updates.push(index.updateTo(name, [entry]));
  }
  return updates;
}

function namesOf(changes: Difference[]): string[] {
  return [...new Set(splitRenames(changes).map(({ path }) => path))];
}

function whyNotStageable(names: string[], index: GitIndex): Text | undefined {
  if (!names.every(staysInside)) return msg`is outside the working directory`;
  if (names.some((name) => index.isUnmerged(name))) return msg`has an unresolved conflict`;
  const nested = names.map((name) => index.nestedAround(name)).find(Boolean);
  return nested && msg`belongs to the repository in ${nested}`;
}

function sameEntry(a: GitEntry | undefined, b: GitEntry | undefined): boolean {
  return a?.mode === b?.mode && a?.blob === b?.blob;
}

function isVersion(entry: GitEntry | undefined, version: FileVersion | undefined): boolean {
  return entry?.mode === version?.mode && entry?.blob === version?.hash;
}

/** Whether one edit or addition leads from the index to the file on disk, so that git can stage the whole file. */
async function canStageWholeFile(
  changes: Difference[],
  index: GitIndex,
  disk: Disk,
  contents: Contents,
): Promise<boolean> {
  const { first, last, interrupted } = firstAndLastVersions(changes);
  const [[path, after] = []] = last;
  if (!path || !after || last.size > 1 || interrupted) return false;
  const entry = index.entry(path);
  // `git add --intent-to-add` leaves an empty entry.
  const intended = !first.get(path) && entry?.blob === hashOf(Buffer.alloc(0));
  return (
    (intended || isVersion(entry, first.get(path))) && sameVersion(await disk.save(path, contents), after)
  );
}

async function mergeIntoIndex(
  changes: Difference[],
  staging: Storing,
): Promise<IndexUpdate[] | { because: Text }> {
  const { index, contents } = staging;
  const clean = await cleaned(changes, staging);
  const versions = await versionsOf(changes, (name) => index.entry(name), staging);
  const { differences, clashes } = await replay(clean.slice(await countApplied(clean, versions, contents)), {
    read: (name) => Promise.resolve(versions.get(name)),
    contents,
    neighbours: 'merge',
  });
  const [clash] = clashes;
  if (clash)
    return clash.sides ? { because: msg`holds other work that cannot be told apart from this` } : clash;
  return Promise.all(
    differences.map(async ({ path, after }) => index.updateTo(path, [await index.store(after, contents)])),
  );
}

/** The entries that one file would have if none of its `changes` were staged. Empty when none are. */
async function withoutChanges(
  changes: Difference[],
  staging: Staging,
): Promise<[string, GitEntry | undefined][]> {
  const { index, staged, contents } = staging;
  const names = namesOf(changes).filter((name) => staged.has(name));
  if (names.length === 0) return [];
  const committed = (name: string) => (staged.has(name) ? staged.get(name) : index.entry(name));
  const { first, last, interrupted } = firstAndLastVersions(changes);
  const isExact = [...last].every(
    ([name, after]) => isVersion(index.entry(name), after) && isVersion(committed(name), first.get(name)),
  );
  if (isExact && !interrupted) return names.map((name) => [name, committed(name)]);

  const clean = await cleaned(changes, staging);
  const inIndex = await versionsOf(changes, (name) => index.entry(name), staging);
  const inHead = await versionsOf(changes, committed, staging);
  const made = clean.slice(
    await countApplied(clean, inHead, contents),
    await countApplied(clean, inIndex, contents),
  );
  const differences = (await replayOnto(inIndex, made.map(inverseOf).reverse(), contents)) ?? [];
  return Promise.all(differences.map(async ({ path, after }) => [path, await index.store(after, contents)]));
}

/** One file's changes in git's own form of it, after filters and line-ending conversion. */
async function cleaned(changes: Difference[], { index, contents }: Storing): Promise<Difference[]> {
  const clean = async (name: string, side: FileVersion | undefined) => {
    if (!side?.hash) return side;
    const entry = await index.clean(name, side, contents);
    return entry.blob === side.hash ? side : index.save(entry, contents);
  };
  const files = [];
  for (const file of changes) {
    const before = await clean(file.renamedFrom ?? file.path, file.before);
    files.push({ ...file, before, after: await clean(file.path, file.after) });
  }
  return files;
}

async function versionsOf(
  changes: Difference[],
  entryOf: (name: string) => GitEntry | undefined,
  { index, contents }: Storing,
): Promise<Versions> {
  const versions = namesOf(changes).map(
    async (name) => [name, await index.save(entryOf(name), contents)] as const,
  );
  return new Map(await Promise.all(versions));
}

/** How many of one file's changes, counting from the first, `versions` already contain. Replaying those would conflict. */
async function countApplied(changes: Difference[], versions: Versions, contents: Contents): Promise<number> {
  for (let count = changes.length; count > 0; count--) {
    const first = changes.slice(0, count);
    const isExact = [...firstAndLastVersions(first).last].every(([path, after]) =>
      sameVersion(after, versions.get(path)),
    );
    if (isExact || (await containsChanges(versions, first, contents))) return count;
  }
  return 0;
}

/**
 * Whether reverting the changes and replaying them gives `versions` again. This works despite edits to other
 * lines.
 */
async function containsChanges(
  versions: Versions,
  changes: Difference[],
  contents: Contents,
): Promise<boolean> {
  const back = changes.map(inverseOf).reverse();
  // The last change alone rules most candidates out, for the price of one merge.
  if (!(await replayOnto(versions, back.slice(0, 1), contents))?.length) return false;
  return (await replayOnto(versions, [...back, ...changes], contents))?.length === 0;
}
