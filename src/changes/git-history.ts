import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { GitPosition } from '../model/file-change';
import { gitText, gitTextIfAny, rawDiff, unlessGitFails, type GitContext } from './git';

/** A repository's state at a checkpoint, with its recent reflog. */
export const GitHistory = GitPosition.extend({
  /** Its folder within the checkpoint's: empty, or ending in a slash. */
  prefix: z.string(),
  /** The end of HEAD's reflog, newest first: "commit time action". */
  moves: z.array(z.string()),
  /** The commit that an unfinished merge is bringing in. */
  merging: z.string().optional(),
  /** A squash merge is waiting for its commit. */
  squashing: z.boolean().optional(),
  /** The tree that git's last three-way merge of any kind came to. */
  autoMerge: z.string().optional(),
  /** The latest stashes, newest first. */
  stashes: z.array(z.string()).optional(),
});
export type GitHistory = z.infer<typeof GitHistory>;

/** More moves than one turn makes, a long rebase included. */
const movesKept = 300;

const stashesKept = 5;

/** Each call of git costs a checkpoint a few milliseconds, so they are few. */
export async function readGitHistory(
  context: GitContext,
  prefix: string,
  gitDirectory: string,
): Promise<GitHistory> {
  const reflog = (ref: string, count: number, format: string) => {
    const options = [
      '--walk-reflogs',
      `-${count}`,
      '--no-show-signature',
      '--date=unix',
      `--format=${format}`,
    ];
    // A branch with no commit has no reflog.
    return gitText(context, ['log', ...options, ref, '--']).catch(unlessGitFails);
  };
  const names = ['HEAD^{commit}', 'MERGE_HEAD^{commit}', 'AUTO_MERGE^{tree}', 'refs/stash'];
  const [ref, ids, log] = await Promise.all([
    headRefIn(gitDirectory) ?? gitTextIfAny(context, ['symbolic-ref', '--quiet', 'HEAD']),
    gitText(context, ['cat-file', '--batch-check=%(objectname)'], { input: `${names.join('\n')}\n` }),
    reflog('HEAD', movesKept, '%H %gd %gs'),
  ]);
  const [head, merging, autoMerge, stash] = ids.split('\n').map((id) => (id.includes(' ') ? undefined : id));
  const stashes = stash && (await reflog('refs/stash', stashesKept, '%H'));
  return {
    branch: ref?.replace(/^refs\/heads\//, ''),
    head,
    prefix,
    merging,
    squashing: fs.existsSync(path.join(gitDirectory, 'SQUASH_MSG')),
    autoMerge,
    stashes: stashes ? stashes.split('\n') : [],
    // What follows the colon is a commit's subject, which is not needed.
    moves: log ? log.split('\n').map((line) => line.replace(/:.*/s, '')) : [],
  };
}

/** The branch that the file HEAD names. A repository that keeps its refs in a reftable has a placeholder there. */
function headRefIn(gitDirectory: string): string | undefined {
  const file = path.join(gitDirectory, 'HEAD');
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  return /^ref: (refs\/heads\/[^.].*)/.exec(text)?.[1];
}

/** A file that differs between two checkpoints, with the blobs that it may now be. */
interface ChangedFile {
  path: string;
  to: (string | undefined)[];
}

/** What git itself did to a file. `exact` holds its blobs when git alone can have made the change. */
interface GitChange {
  exact?: { from: string | undefined; to: string | undefined };
}

/**
 * The files that a pull, a merge, a rebase, a reset, a stash or a switch of branch touched between two moments.
 * Nothing, when the commits have been pruned and it cannot be known.
 */
export async function changesByGit(
  context: GitContext,
  before: GitHistory | undefined,
  after: GitHistory,
  differences: ChangedFile[],
): Promise<Map<string, GitChange> | undefined> {
  const { spans, ownCommits } = spansBetween(before, after);
  if (after.merging && after.head && after.merging !== before?.merging) {
    const from = await gitTextIfAny(context, ['merge-base', after.head, after.merging]).catch(unlessGitFails);
    spans.push({ by: 'git', from, to: after.merging });
  }
  const unlogged = before ? await stashedOrSquashed(context, { before, after, ownCommits }, differences) : [];
  if (spans.every(({ by }) => by === 'agent')) return new Map(unlogged);

  const brought = new Map<string, GitChange>();
  const touched = new Set<string>();
  for (const span of spans) {
    const files = await treeDiff(context, span).catch(unlessGitFails);
    if (!files) return undefined;
    for (const { name, from, to } of files) {
      const file = after.prefix + name;
      const earlier = brought.get(file)?.exact;
      const pure = span.by === 'git' && (!touched.has(file) || earlier);
      if (span.by !== 'agent' || brought.has(file)) {
        brought.set(file, pure ? { exact: { from: earlier ? earlier.from : from?.blob, to: to?.blob } } : {});
      }
      touched.add(file);
    }
  }
  for (const [file, how] of unlogged) if (!brought.has(file)) brought.set(file, how);
  return brought;
}

/** A stretch of HEAD's moves. `both` is git's work that someone finished by hand, or that cannot be told apart. */
interface ReflogSpan {
  by: 'agent' | 'git' | 'both';
  from: string | undefined;
  to: string;
}

function spansBetween(
  before: GitHistory | undefined,
  after: GitHistory,
): { spans: ReflogSpan[]; ownCommits: Set<string> } {
  const earlier = before?.moves ?? [];
  const isEarlier = (at: number) => after.moves.slice(at).every((move, n) => move === earlier[n]);
  const count = earlier.length === 0 ? after.moves.length : after.moves.findIndex((_, at) => isEarlier(at));
  const spans: ReflogSpan[] = [];
  const ownCommits = new Set<string>();
  if (count <= 0) {
    if (after.head && after.head !== before?.head)
      spans.push({ by: 'both', from: before?.head, to: after.head });
    return { spans, ownCommits };
  }

  for (const move of after.moves.slice(0, count).reverse()) {
    const [to = '', , ...words] = move.split(' ');
    const by = moverOf(words.join(' '));
    const last = spans.at(-1);
    if (by === 'agent') ownCommits.add(to);
    if (!last || (last.by === 'agent') !== (by === 'agent'))
      spans.push({ by, from: last?.to ?? before?.head, to });
    else Object.assign(last, { to, by: last.by === by ? by : 'both' });
  }
  // Going back to where the turn began, or to one of its own commits, brings nothing in.
  for (const span of spans) if (span.to === before?.head || ownCommits.has(span.to)) span.by = 'agent';
  return { spans, ownCommits };
}

function moverOf(action: string): ReflogSpan['by'] {
  if (/\((merge|continue)\)/.test(action)) return 'both';
  return /^(commit|cherry-pick|revert|am)\b/.test(action) ? 'agent' : 'git';
}

async function treeDiff(context: GitContext, span: ReflogSpan) {
  const start = span.from ?? (await gitText(context, ['hash-object', '-t', 'tree', '--stdin']));
  return rawDiff(context, ['diff-tree', '-r', start, span.to]);
}

/** The branch that is squashed is nearly always one of the latest. */
const branchesTried = 10;

type Blobs = { name: string; from: string | undefined; to: string | undefined }[];

/**
 * What a stash or a squash merge did to files. Neither shows in the reflog, so each is known by its result: the files
 * went from one side of a stash to the other, or took on a branch's changes.
 */
async function stashedOrSquashed(
  context: GitContext,
  { before, after, ownCommits }: { before: GitHistory; after: GitHistory; ownCommits: Set<string> },
  differences: ChangedFile[],
): Promise<Map<string, GitChange>> {
  const changed = new Map(differences.map((file) => [file.path.slice(after.prefix.length), file]));
  const brought = new Map<string, GitChange>();
  const note = (files: Blobs) => {
    for (const { name, from, to } of files) {
      const earlier = brought.get(after.prefix + name)?.exact;
      const exact = { from: earlier && earlier.to === from ? earlier.from : from, to };
      if (changed.has(name)) brought.set(after.prefix + name, { exact });
    }
  };
  const arrived = ({ name, to }: Blobs[number]) => changed.get(name)?.to.includes(to);
  const allChanged = (files: Blobs) => files.every(({ name }) => changed.has(name));
  const mergedAnew = after.autoMerge !== undefined && after.autoMerge !== before.autoMerge;

  // Where both sides changed a file, only git's own record of the merge says what it made of it.
  const noteMerge = async (files: Blobs) => {
    const { head, autoMerge } = after;
    const merged = mergedAnew && head && autoMerge ? await blobs(context, [head, autoMerge]) : [];
    const byName = new Map(merged.map((file) => [file.name, file]));
    note(files.map((file) => byName.get(file.name) ?? file));
  };

  for (const stash of before.stashes ?? []) {
    const files = await stashed(context, stash);
    const popped = !after.stashes?.includes(stash);
    // One that is still listed was applied, or its pop ended in a conflict.
    const applied = allChanged(files) && (files.every(arrived) || mergedAnew);
    if (applied || (popped && (mergedAnew || files.some(arrived)))) await noteMerge(files);
  }
  for (const stash of (after.stashes ?? []).toReversed()) {
    const isNew = before.stashes && !before.stashes.includes(stash) && !isOlder(stash, before, after);
    if (isNew)
      note((await stashed(context, stash)).map(({ name, from, to }) => ({ name, from: to, to: from })));
  }

  if (before.head && after.head && (after.squashing || ownCommits.size > 0)) {
    for (const tip of await unmergedTips(context, after.head)) {
      if (ownCommits.has(tip)) continue;
      const files = await blobs(context, ['--merge-base', before.head, tip]);
      if (allChanged(files) && (after.squashing || files.some(arrived))) await noteMerge(files);
    }
  }
  return brought;
}

/** Only the latest stashes are listed, so an old one comes into view when a newer one is dropped. */
function isOlder(stash: string, before: GitHistory, { stashes = [] }: GitHistory): boolean {
  return stashes.slice(0, stashes.indexOf(stash)).some((newer) => before.stashes?.includes(newer));
}

/** A stash's third parent, if it has one, holds its untracked files. */
async function stashed(context: GitContext, stash: string): Promise<Blobs> {
  const both = [
    blobs(context, [`${stash}^1`, stash]),
    blobs(context, ['--root', '--no-commit-id', `${stash}^3`]),
  ];
  return (await Promise.all(both)).flat();
}

async function unmergedTips(context: GitContext, head: string): Promise<Set<string>> {
  const latest = [`--count=${branchesTried}`, '--sort=-committerdate', `--no-merged=${head}`];
  const tips = await gitText(context, [
    'for-each-ref',
    '--format=%(objectname)',
    ...latest,
    'refs/heads',
    'refs/remotes',
  ]).catch(unlessGitFails);
  return new Set(tips ? tips.split('\n') : []);
}

async function blobs(context: GitContext, args: string[]): Promise<Blobs> {
  const files = await rawDiff(context, ['diff-tree', '-r', ...args]).catch(unlessGitFails);
  return (files ?? []).flatMap(({ name, from, to }) =>
    (from ?? to) ? { name, from: from?.blob, to: to?.blob } : [],
  );
}
