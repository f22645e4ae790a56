import { readablePatch } from '../../changes/patch';
import type { Scope } from '../../contract/diff';
import { paragraphs } from '../briefs/prose';
import { changesToReview } from '../diffs/changes-to-review';
import { diffOf } from '../diffs/diff-of';
import { readNow } from '../diffs/read-now';
import { isAt } from '../diffs/steps';
import { authorOf, runsOf } from '../reading/runs-of';
import type { Operation } from '../work';
import { askedAbout } from './asker';
import { pageOf } from './page-of';

/** Fifty pages. Files beyond it are listed, and can be asked for by path. */
const longestPatch = 1_000_000;

export const readDiff: Operation<'asking.diff'> = async (work, input, { caller }) => {
  const { turn, offset } = input;
  const { held, own } = await askedAbout(work, caller, input.task);
  const run = input.run ?? own?.number;
  const scope: Scope = turn === undefined ? { of: 'run', run } : { of: 'turn', run, turn };
  await readNow(work, held, runsOf(held));
  const { title, notes, ...diff } = await diffOf(held, scope);
  const isUnderReview = own?.role === 'review' && input.run === undefined && turn === undefined;
  const files = isUnderReview ? await changesToReview(held, authorOf(held, own)) : diff.files;

  const place = input.path ?? '';
  const chosen = files.filter(({ path }) => isAt(place, path));
  const nothing = place ? 'Nothing changed at that path.' : 'No files changed.';
  const patch = await readablePatch(chosen, held.project.contents, longestPatch);
  return pageOf(paragraphs(title, ...notes, patch || nothing), offset);
};
