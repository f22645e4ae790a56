import { dayOf } from '../calendar';
import type { Context } from '../context';
import type { Language } from '../languages/language';
import { languages } from '../languages/languages';
import type { Tag } from '../languages/tag';
import { bindNeighbours } from './bind-neighbours';
import type { Lexicon } from './lexicon';
import { lexiconOf } from './lexicon-of';
import { is, type Mark } from './mark';
import { markPeriods } from './mark-periods';
import { tokenise, type Token } from './tokenise';

/** A text as one language reads it. */
export interface Sentence {
  text: string;
  language: Language;
  marks: Mark[];
}

/** The text as each language that it could be in reads it, the likeliest first. */
export function markUp(
  text: string,
  context: Pick<Context, 'agents' | 'now' | 'timeZone'>,
): [Sentence, ...Sentence[]] {
  const tokens = tokenise(text);
  const today = dayOf(context.now, context.timeZone);
  return languages
    .map((language) => {
      const marks = tag(tokens, lexiconOf(language, context.agents));
      const sentence = { text, language, marks: bindNeighbours(markPeriods(marks, today), language) };
      return { sentence, likelihood: likelihood(text, marks, language) };
    })
    .sort((a, b) => b.likelihood - a.likelihood)
    .filter((each, _, [best = each]) => each.likelihood >= best.likelihood * 0.6)
    .map(({ sentence }) => sentence) as [Sentence, ...Sentence[]];
}

const longestPhrase = 6;

function tag(tokens: Token[], lexicon: Lexicon): Mark[] {
  const readings = tokens.map((token) => (token.kind === 'word' ? lexicon.readings(token.folded) : []));
  const marks: Mark[] = [];
  let next = 0;
  for (const [at, token] of tokens.entries()) {
    if (at < next) continue;
    const found = lexicon.longest(readings.slice(at, at + longestPhrase));
    next = at + (found?.length ?? 1);
    const covered = tokens.slice(at, next);
    marks.push({
      ...(found ?? { form: 'plain', ...byShape(token, lexicon.language) }),
      text: covered.map((each) => each.folded).join(' '),
      start: token.start,
      end: covered.at(-1)?.end ?? token.end,
    });
  }
  return marks;
}

function byShape({ kind, folded }: Token, language: Language): { tags: Set<Tag>; value?: number } {
  if (kind !== 'word') return { tags: new Set([kind]) };
  const [, hash, digits] = /^(#?)(\d{1,9})(?:\.|st|nd|rd|th|'\p{L}+)?$/u.exec(folded) ?? [];
  if (digits) return { tags: new Set([hash ? 'taskNumber' : 'number']), value: Number(digits) };
  const byEnding = language.tagByEnding?.(folded);
  return { tags: new Set(byEnding ? [byEnding] : []) };
}

/** Roughly, how many of the letters the language accounts for. */
function likelihood(text: string, marks: Mark[], language: Language): number {
  const weights = marks.map((mark) => {
    if (mark.isLoan || is(mark, 'break', 'literal', 'number', 'taskNumber')) return 0;
    const known = mark.tags.size > 0 || language.stopWords.has(mark.text);
    const isGuessed = mark.tags.size === 1 && is(mark, language.tagByEnding?.(mark.text) ?? 'literal');
    if (known && !isGuessed) return mark.text.length;
    return known || language.spelling?.test(text.slice(mark.start, mark.end)) ? 3 : 0;
  });
  return weights.reduce((sum, weight) => sum + weight, 0);
}
