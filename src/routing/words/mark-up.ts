import { dayOf } from '../calendar';
import type { Language } from '../languages/language';
import { languages } from '../languages/languages';
import type { RoutingContext } from '../task-index';
import { lexiconOf, type Lexicon } from './lexicon';
import { is, isGlue, joined, type Mark } from './mark';
import { markPeriods } from './mark-periods';
import { fold } from './spelling';

/** A text as one language reads it. */
export interface Sentence {
  text: string;
  language: Language;
  marks: Mark[];
}

/** The text as the language that accounts for most of it reads it. */
export function markUp(text: string, context: Pick<RoutingContext, 'agents' | 'now' | 'timeZone'>): Sentence {
  const tokens = tokenise(text);
  const today = () => dayOf(context.now, context.timeZone);
  return languages
    .map((language) => {
      const marks = tag(tokens, lexiconOf(language, context.agents));
      const sentence = { text, language, marks: bindNeighbours(markPeriods(marks, today), language) };
      return { sentence, likelihood: likelihood(text, marks, language) };
    })
    .reduce((best, each) => (each.likelihood > best.likelihood ? each : best)).sentence;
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

function byShape({ kind, folded }: Token, language: Language): Pick<Mark, 'tags' | 'value' | 'options'> {
  if (kind === 'model')
    return { tags: new Set(['option']), options: { model: folded.replace(/^model[ =]/, '') } };
  if (kind !== 'word') return { tags: new Set([kind]) };
  const [, hash, digits] = /^(#|t(?=\d)|)(\d{1,9})(?:\.|st|nd|rd|th|y?[aeiu]|'\p{L}+)?$/u.exec(folded) ?? [];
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

interface Token {
  /** `literal`: quoted, or shaped like code or a path, and so never one of Devam's words. */
  kind: 'word' | 'literal' | 'break' | 'and' | 'model';
  folded: string;
  start: number;
  end: number;
}

/** A request to Devam is short, and comes first or last. So a pasted log costs no more than a paragraph. */
const charactersRead = { first: 400, last: 200 };

const tokenPattern = new RegExp(
  [
    /(?<quoted>`[^`]*`|"[^"]*"|“[^”]*”|(?<![\p{L}\p{N}])'[^']*'(?![\p{L}\p{N}]))/u,
    /(?<date>\d{4}-\d\d-\d\d)/u,
    /(?<model>\b(?:(?:gpt|qwen)-?\d|(?:claude|gemini)-(?:\d|opus|sonnet|haiku)|o[34]\b|model[ =](?=\p{L})[\w./-]*\d)(?:[.:/-]?\w)*)/u,
    /(?<and>(?<=\s)[+&](?=\s))/u,
    /(?<code>[./~]?[\p{L}\p{N}]+(?:(?:[._/\\=]+[\p{L}\p{N}]+)+(?:\(\))?|\(\))(?:['’]\p{L}+)?|(?:--|(?<!\S)[./])\p{L}[\w./-]*|[{}[\]<>=|$]+)/u,
    /(?<word>(?<!\S)\d+\.(?= \p{L})|#?[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’]\p{L}+)?)/u,
    /(?<pause>(?:[,.;:!?\n…—()]|(?<=\s)[-–](?=\s))+)/u,
  ]
    .map((part) => part.source)
    .join('|'),
  'gu',
);

/** The words and pauses of a text, with one literal for the middle of a long one. Emoji and other symbols are passed over. */
function tokenise(text: string): Token[] {
  const [start, end] = [text.length - text.trimStart().length, text.trimEnd().length];
  const gap = { start: start + charactersRead.first, end: end - charactersRead.last };
  if (gap.start >= gap.end) return tokensIn(text, start, end);
  return [
    ...tokensIn(text, start, gap.start),
    { kind: 'literal', folded: '', ...gap },
    ...tokensIn(text, gap.end, end),
  ];
}

function tokensIn(text: string, from: number, to: number): Token[] {
  return Array.from(text.slice(from, to).matchAll(tokenPattern), (match): Token => {
    const { word, date, pause, and, model } = match.groups ?? {};
    const kind = (word ?? date) ? 'word' : pause ? 'break' : and ? 'and' : model ? 'model' : 'literal';
    const start = from + match.index;
    return { kind, folded: fold(match[0]), start, end: start + match[0].length };
  });
}

/** Settles what a mark means from the one beside it, so that word order matters no further. */
function bindNeighbours(marks: readonly Mark[], { head }: Language): Mark[] {
  const bound: Mark[] = [];
  for (const [at, mark] of marks.entries()) {
    const skipped = countAfterNot(bound, mark);
    const before = bound.at(-1 - skipped);
    const meaning = before && (head === 'first' ? governed(before, mark) : governed(mark, before));
    const pair = before && (meaning ?? aboutAgent(before, mark) ?? judged(bound, mark));
    if (pair) bound.splice(-1 - skipped, Infinity, joined(before, mark, pair));
    else if (before && mark.text === ':' && labelsGoal(bound, marks.slice(at + 1)))
      bound.splice(-1, 1, { ...before, tags: new Set(['newTask']) }, mark);
    else bound.push(mark);
  }
  return bound;
}

/** How many small words stand between a "not" and `mark`, as in "not the reviewer" and "not in the same directory". */
function countAfterNot(earlier: readonly Mark[], mark: Mark): number {
  const articles = is(earlier.at(-1), 'article') ? 1 : 0;
  const isPlace = is(mark, 'same') && is(earlier.at(-1 - articles), 'in');
  const count = articles + (isPlace ? 1 : 0);
  return is(earlier.at(-1 - count), 'not') ? count : 0;
}

function governed(head: Mark, dependent: Mark): Partial<Mark> | undefined {
  const { tags, agent } = dependent;
  if (is(head, 'not')) {
    if (is(dependent, 'fresh', 'scratch')) return { tags: new Set(['same']) };
    if (is(dependent, 'same')) return { tags: new Set(['fresh']) };
    // "no" is filler too: "no claude should do it" does not rule Claude out.
    if (agent && !is(head, 'filler')) return { tags: new Set(['filler', 'instead']), agent: undefined };
  }
  const form = (['to', 'with', 'from'] as const).find((preposition) => is(head, preposition));
  return form && agent ? { tags, agent, form } : undefined;
}

/** In "codex is stuck" and "the gemini api", the agent is not being asked for anything. */
function aboutAgent(first: Mark, second: Mark): Partial<Mark> | undefined {
  if (!first.agent || (first.form !== 'plain' && first.form !== 'of')) return undefined;
  if (is(second, 'remark')) return { tags: second.tags, agent: undefined };
  return is(second, 'product') ? { tags: new Set(), agent: undefined } : undefined;
}

/** "The retry didn't work" and "the diff looks good" are remarks, and ask for neither. */
function judged(earlier: Mark[], mark: Mark): Partial<Mark> | undefined {
  const subject = earlier.at(-1);
  const isNoun = is(earlier.at(-2), 'article') || !subject?.text.includes(' ');
  return is(mark, 'verdict') &&
    isNoun &&
    is(subject, 'retry', 'rerun', 'review', 'stop', 'resume', 'diff', 'changes')
    ? { tags: mark.tags }
    : undefined;
}

/** "New: a wishlist", but not "new: true" or "new: 3, old: 2". */
function labelsGoal(before: Mark[], after: Mark[]): boolean {
  const isValue = is(after[0], 'value', 'literal', 'number') && (!after[1] || is(after[1], 'break'));
  return is(before.at(-1), 'newLabel') && before.slice(0, -1).every(isGlue) && !isValue;
}
