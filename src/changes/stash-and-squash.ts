import type { Difference } from './describe';
import { gitText, unlessGitFails, type Place } from './git';
import { rawDiff } from './git-entry';
import type { Brought, History } from './history';

/** The branch that is squashed is nearly always one of the latest. */
const branchesTried = 10;

type Blobs = { name: string; from: string | undefined; to: string | undefined }[];

/**
 * What a stash or a squash merge did to files. Neither shows in the reflog, so each is known by its result: the files
 * went from one side of a stash to the other, or took on a branch's changes.
 */
export async function stashedOrSquashed(
  place: Place,
  { before, after, ownCommits }: { before: History; after: History; ownCommits: Set<string> },
  differences: Difference[],
): Promise<Map<string, Brought>> {
  const changed = new Map(differences.map((file) => [file.path.slice(after.prefix.length), file]));
  const brought = new Map<string, Brought>();
  const note = (files: Blobs) => {
    for (const { name, from, to } of files) {
      const earlier = brought.get(after.prefix + name)?.exact;
      const exact = { from: earlier && earlier.to === from ? earlier.from : from, to };
      if (changed.has(name)) brought.set(after.prefix + name, { exact });
    }
  };
  const arrived = ({ name, to }: Blobs[number]) => changed.has(name) && changed.get(name)?.after?.hash === to;
  const allChanged = (files: Blobs) => files.every(({ name }) => changed.has(name));
  const mergedAnew = after.autoMerge !== undefined && after.autoMerge !== before.autoMerge;

  // Where both sides changed a file, only git's own record of the merge says what it made of it.
  const noteMerge = async (files: Blobs) => {
    const { head, autoMerge } = after;
    const merged = mergedAnew && head && autoMerge ? await blobs(place, [head, autoMerge]) : [];
    const byName = new Map(merged.map((file) => [file.name, file]));
    note(files.map((file) => byName.get(file.name) ?? file));
  };

  for (const stash of before.stashes ?? []) {
    const files = await stashed(place, stash);
    const popped = !after.stashes?.includes(stash);
    // One that is still listed was applied, or its pop ended in a conflict.
    const applied = allChanged(files) && (files.every(arrived) || mergedAnew);
    if (applied || (popped && (mergedAnew || files.some(arrived)))) await noteMerge(files);
  }
  for (const stash of (after.stashes ?? []).toReversed()) {
    const isNew = before.stashes && !before.stashes.includes(stash) && !isOlder(stash, before, after);
    if (isNew)
      note((await stashed(place, stash)).map(({ name, from, to }) => ({ name, from: to, to: from })));
  }

  if (before.head && after.head && (after.squashing || ownCommits.size > 0)) {
    for (const tip of await unmergedTips(place, after.head)) {
      if (ownCommits.has(tip)) continue;
      const files = await blobs(place, ['--merge-base', before.head, tip]);
      if (allChanged(files) && (after.squashing || files.some(arrived))) await noteMerge(files);
    }
  }
  return brought;
}

/** Only the latest stashes are listed, so an old one comes into view when a newer one is dropped. */
function isOlder(stash: string, before: History, { stashes = [] }: History): boolean {
  return stashes.slice(0, stashes.indexOf(stash)).some((newer) => before.stashes?.includes(newer));
}

/** A stash's third parent, if it has one, holds its untracked files. */
async function stashed(place: Place, stash: string): Promise<Blobs> {
  const both = [
    blobs(place, [`${stash}^1`, stash]),
    blobs(place, ['--root', '--no-commit-id', `${stash}^3`]),
  ];
  return (await Promise.all(both)).flat();
}

async function unmergedTips(place: Place, head: string): Promise<Set<string>> {
  const latest = [`--count=${branchesTried}`, '--sort=-committerdate', `--no-merged=${head}`];
  const tips = await gitText(place, [
    'for-each-ref',
    '--format=%(objectname)',
    ...latest,
    'refs/heads',
    'refs/remotes',
  ]).catch(unlessGitFails);
  return new Set(tips ? tips.split('\n') : []);
}

async function blobs(place: Place, args: string[]): Promise<Blobs> {
  const files = await rawDiff(place, ['diff-tree', '-r', ...args]).catch(unlessGitFails);
  return (files ?? []).flatMap(({ name, from, to }) =>
    (from ?? to) ? { name, from: from?.blob, to: to?.blob } : [],
  );
}
