import * as z from 'zod';
import { GitPosition } from '../model/file-change';
import { askGit, GitError, gitText, type Place } from './git';
import { rawDiff } from './git-entry';
import { commitOf, positionInRepository } from './locate';

/** Where a repository stood, and how it got there. */
export const History = GitPosition.extend({
  /** Its folder within the checkpoint's: empty, or ending in a slash. */
  prefix: z.string(),
  /** The end of HEAD's reflog, newest first: "commit time action". */
  moves: z.array(z.string()),
  /** The commit that an unfinished merge is bringing in. */
  merging: z.string().optional(),
});
export type History = z.infer<typeof History>;

/** More moves than one turn makes, a long rebase included. */
const movesKept = 300;

export async function historyOf(place: Place, prefix: string): Promise<History> {
  const reflog = [
    'log',
    '--walk-reflogs',
    `-${movesKept}`,
    '--no-show-signature',
    '--date=unix',
    '--format=%H %gd %gs',
  ];
  const [position, merging, log] = await Promise.all([
    positionInRepository(place),
    commitOf(place, 'MERGE_HEAD'),
    gitText(place, [...reflog, 'HEAD', '--']).catch(unlessGitFails),
  ]);
  // What follows the colon is a commit's subject, which is not needed.
  return {
    ...position,
    prefix,
    merging,
    moves: log ? log.split('\n').map((line) => line.replace(/:.*/s, '')) : [],
  };
}

/** What git itself did to a file. `exact` holds its blobs when git alone can have made the change. */
export interface Brought {
  exact?: { from: string | undefined; to: string | undefined };
}

/**
 * The files that a pull, a merge, a rebase, a reset or a switch of branch touched between two moments.
 * Nothing, when the commits have been pruned and it cannot be known.
 */
export async function broughtByGit(
  place: Place,
  before: History | undefined,
  after: History,
): Promise<Map<string, Brought> | undefined> {
  const spans = spansBetween(before, after);
  if (after.merging && after.head && after.merging !== before?.merging) {
    const from = await askGit(place, ['merge-base', after.head, after.merging]).catch(unlessGitFails);
    spans.push({ by: 'git', from, to: after.merging });
  }
  const brought = new Map<string, Brought>();
  if (spans.every(({ by }) => by === 'agent')) return brought;

  const touched = new Set<string>();
  for (const span of spans) {
    const files = await treeDiff(place, span).catch(unlessGitFails);
    if (!files) return undefined;
    for (const { name, from, to } of files) {
      const path = after.prefix + name;
      const earlier = brought.get(path)?.exact;
      const pure = span.by === 'git' && (!touched.has(path) || earlier);
      if (span.by !== 'agent' || brought.has(path)) {
        brought.set(path, pure ? { exact: { from: earlier ? earlier.from : from?.blob, to: to?.blob } } : {});
      }
      touched.add(path);
    }
  }
  return brought;
}

/** A stretch of HEAD's moves. `both` is git's work that someone finished by hand, or that cannot be told apart. */
interface Span {
  by: 'agent' | 'git' | 'both';
  from: string | undefined;
  to: string;
}

function spansBetween(before: History | undefined, after: History): Span[] {
  const earlier = before?.moves ?? [];
  const isEarlier = (at: number) => after.moves.slice(at).every((move, n) => move === earlier[n]);
  const count = earlier.length === 0 ? after.moves.length : after.moves.findIndex((_, at) => isEarlier(at));
  if (count <= 0)
    return after.head && after.head !== before?.head
      ? [{ by: 'both', from: before?.head, to: after.head }]
      : [];

  const spans: Span[] = [];
  const own = new Set([before?.head]);
  for (const move of after.moves.slice(0, count).reverse()) {
    const [to = '', , ...words] = move.split(' ');
    const by = moverOf(words.join(' '));
    const last = spans.at(-1);
    if (by === 'agent') own.add(to);
    if (!last || (last.by === 'agent') !== (by === 'agent'))
      spans.push({ by, from: last?.to ?? before?.head, to });
    else Object.assign(last, { to, by: last.by === by ? by : 'both' });
  }
  // Going back to where the turn began, or to one of its own commits, brings nothing in.
  return spans.map((span) => (own.has(span.to) ? { ...span, by: 'agent' } : span));
}

function moverOf(action: string): Span['by'] {
  if (/\((merge|continue)\)/.test(action)) return 'both';
  return /^(commit|cherry-pick|revert|am)\b/.test(action) ? 'agent' : 'git';
}

async function treeDiff(place: Place, span: Span) {
  const start = span.from ?? (await gitText(place, ['hash-object', '-t', 'tree', '--stdin']));
  return rawDiff(place, ['diff-tree', '-r', start, span.to]);
}

/** A branch with no commit has no reflog, and a pruned commit no tree. Neither may cost a turn its diff. */
function unlessGitFails(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
}
