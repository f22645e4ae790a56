import type { Snippet } from '../../contract/operations/search';
import { cut, visible } from '../../model/text';
import { eachWord } from './words';

const snippetLength = 160;

/** How much comes before the first match, so that it is still in view in a narrow list. */
const lead = 30;

interface Match {
  term: number;
  start: number;
  end: number;
}

/** Where `text` holds the terms closest together, and how well: 1 for all of them, and up to 1 more for a phrase. */
export function bestFit(text: string, terms: string[]): { fit: number; start: number } {
  const matches = matchesIn(text, terms);
  let best = { fit: 0, start: 0 };
  matches.forEach(({ start }, first) => {
    let [seen, adjoining, count] = [0, 0, 0];
    for (let at = first, before; at < matches.length; at++) {
      const match = matches[at];
      if (!match || match.start - start > snippetLength - lead) break;
      if (!(seen & (1 << match.term))) {
        count++;
        if (before?.term === match.term - 1 && match.start - before.end <= 2) adjoining++;
      }
      seen |= 1 << match.term;
      before = match;
    }
    const fit = (count + adjoining) / terms.length;
    if (fit > best.fit) best = { fit, start };
  });
  return best;
}

/** One harmless line of `text` from a little before `start`. */
export function snippetOf(text: string, start: number, terms: string[]): Snippet {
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

function matchesIn(text: string, terms: string[]): Match[] {
  const matches: Match[] = [];
  eachWord(text, (word, start, end) => {
    terms.forEach((each, term) => word.startsWith(each) && matches.push({ term, start, end }));
  });
  return matches;
}
