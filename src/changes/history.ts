import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { GitPosition } from '../model/file-change';
import type { Difference } from './describe';
import { askGit, gitText, unlessGitFails, type Place } from './git';
import { rawDiff } from './git-entry';
import { stashedOrSquashed } from './stash-and-squash';

/** Where a repository stood, and how it got there. */
export const History = GitPosition.extend({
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
export type History = z.infer<typeof History>;

/** More moves than one turn makes, a long rebase included. */
const movesKept = 300;

const stashesKept = 5;

/** Each call of git costs a checkpoint a few milliseconds, so they are few. */
export async function historyOf(place: Place, prefix: string, gitDirectory: string): Promise<History> {
  const reflog = (ref: string, count: number, format: string) => {
    const options = [
      '--walk-reflogs',
      `-${count}`,
      '--no-show-signature',
      '--date=unix',
      `--format=${format}`,
    ];
    // A branch with no commit has no reflog.
    return gitText(place, ['log', ...options, ref, '--']).catch(unlessGitFails);
  };
  const names = ['HEAD^{commit}', 'MERGE_HEAD^{commit}', 'AUTO_MERGE^{tree}', 'refs/stash'];
  const [ref, ids, log] = await Promise.all([
    askGit(place, ['symbolic-ref', '--quiet', 'HEAD']),
    gitText(place, ['cat-file', '--batch-check=%(objectname)'], { input: `${names.join('\n')}\n` }),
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

/** What git itself did to a file. `exact` holds its blobs when git alone can have made the change. */
export interface Brought {
  exact?: { from: string | undefined; to: string | undefined };
}

/**
 * The files that a pull, a merge, a rebase, a reset, a stash or a switch of branch touched between two moments.
 * Nothing, when the commits have been pruned and it cannot be known.
 */
export async function broughtByGit(
  place: Place,
  before: History | undefined,
  after: History,
  differences: Difference[],
): Promise<Map<string, Brought> | undefined> {
  const { spans, ownCommits } = spansBetween(before, after);
  if (after.merging && after.head && after.merging !== before?.merging) {
    const from = await askGit(place, ['merge-base', after.head, after.merging]).catch(unlessGitFails);
    spans.push({ by: 'git', from, to: after.merging });
  }
  const unlogged = before ? await stashedOrSquashed(place, { before, after, ownCommits }, differences) : [];
  if (spans.every(({ by }) => by === 'agent')) return new Map(unlogged);

  const brought = new Map<string, Brought>();
  const touched = new Set<string>();
  for (const span of spans) {
    const files = await treeDiff(place, span).catch(unlessGitFails);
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
interface Span {
  by: 'agent' | 'git' | 'both';
  from: string | undefined;
  to: string;
}

function spansBetween(
  before: History | undefined,
  after: History,
): { spans: Span[]; ownCommits: Set<string> } {
  const earlier = before?.moves ?? [];
  const isEarlier = (at: number) => after.moves.slice(at).every((move, n) => move === earlier[n]);
  const count = earlier.length === 0 ? after.moves.length : after.moves.findIndex((_, at) => isEarlier(at));
  const spans: Span[] = [];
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

function moverOf(action: string): Span['by'] {
  if (/\((merge|continue)\)/.test(action)) return 'both';
  return /^(commit|cherry-pick|revert|am)\b/.test(action) ? 'agent' : 'git';
}

async function treeDiff(place: Place, span: Span) {
  const start = span.from ?? (await gitText(place, ['hash-object', '-t', 'tree', '--stdin']));
  return rawDiff(place, ['diff-tree', '-r', start, span.to]);
}
