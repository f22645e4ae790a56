import type { Snippet } from '../../contract/operations/search';
import { cut, visible } from '../../model/text';
import { fold } from '../../routing/words/spelling';
import { eachWord, type Term } from './tokenize';

const snippetLength = 160;

/** How much comes before the first match, so that it is still in view in a narrow list. */
const lead = 30;

interface Match {
  term: number;
  start: number;
  end: number;
}

/** Where `text` holds the terms closest together, and how well: a point for each, and one for each that follows the one before. */
export function bestFit(text: string, terms: Term[]): { fit: number; start: number } {
  const matches = matchesIn(text, terms);
  let best = { fit: 0, start: 0 };
  matches.forEach(({ start }, first) => {
    let seen = 0;
    let points = 0;
    for (let at = first, before; at < matches.length; at++) {
      const match = matches[at];
      if (!match || match.start - start > snippetLength - lead) break;
      if (!(seen & (1 << match.term))) {
        points++;
        if (before?.term === match.term - 1 && match.start - before.end <= 2) points++;
      }
      seen |= 1 << match.term;
      before = match;
    }
    if (points > best.fit) best = { fit: points, start };
  });
  return best;
}

/** The most that `bestFit` could say of `text`, found without cutting it into words. */
export function maxFit(text: string, terms: Term[]): number {
  const folded = fold(text);
  let most = 0;
  let from = -1;
  for (const { prefix } of terms) {
    const at = folded.indexOf(prefix);
    if (at >= 0) most += from >= 0 && folded.includes(prefix, from) ? 2 : 1;
    from = at;
  }
  return most;
}

/** One harmless line of `text` from a little before `start`. */
export function snippetOf(text: string, start: number, terms: Term[]): Snippet {
  const whole = start <= lead || text.length <= snippetLength;
  const before = whole
    ? text.slice(0, start)
    : `…${text.slice(start - lead, start).replace(/^\S*\s|^[\udc00-\udfff]/, '')}`;
  const spaced = (before + text.slice(start, start + snippetLength * 4)).replace(/\s+/g, ' ').trim();
  const line = cut(visible(spaced), snippetLength);
  const matches: Snippet['matches'] = [];
  for (const match of matchesIn(line, terms)) {
    if (match.start >= (matches.at(-1)?.[1] ?? 0)) matches.push([match.start, match.end]);
  }
  return { text: line, matches };
}

function matchesIn(text: string, terms: Term[]): Match[] {
  const matches: Match[] = [];
  eachWord(text, (word, start, end) => {
    for (let term = 0; term < terms.length; term++) {
      if (terms[term]?.likenessOf(word)) matches.push({ term, start, end });
    }
  });
  return matches;
}
