import type { Form, Tag } from '../languages/language';
import type { Meaning } from './phrase-book';

/** A word or phrase of the text, with what it may mean. */
export interface Mark extends Meaning {
  tags: Set<Tag>;
  /** Folded. */
  text: string;
  form: Form;
  period?: Period;
  start: number;
  end: number;
}

/** Local dates, both included. */
export interface Period {
  from: string;
  to: string;
}

export function is(mark: Mark | undefined, ...tags: readonly Tag[]): boolean {
  return mark !== undefined && tags.some((tag) => mark.tags.has(tag));
}

export function has(marks: readonly Mark[], ...tags: readonly Tag[]): boolean {
  return marks.some((mark) => is(mark, ...tags));
}

/** Filler, articles, prepositions and punctuation: words that add nothing to a request. */
export function isGlue(mark: Mark | undefined): boolean {
  return (
    !is(mark, 'use') &&
    is(
      mark,
      'whenDone',
      'filler',
      'remark',
      'article',
      'to',
      'with',
      'from',
      'in',
      'for',
      'and',
      'break',
      'have',
      'tell',
    )
  );
}

/** The marks that say something. */
export const wordsIn = (marks: readonly Mark[]) => marks.filter((mark) => !isGlue(mark));

export function endsClause(mark: Mark | undefined): boolean {
  return is(mark, 'break', 'and', 'because', 'remark', 'whenDone');
}

/** The clauses that say something. */
export function clausesOf(marks: readonly Mark[]): Mark[][] {
  const clauses: Mark[][] = [[]];
  for (const mark of marks) {
    if (endsClause(mark)) clauses.push([]);
    else clauses.at(-1)?.push(mark);
  }
  return clauses.filter((clause) => !clause.every(isGlue));
}

/** One mark in place of neighbouring ones. */
export function joined(first: Mark, last: Mark, meaning: Partial<Mark>): Mark {
  return {
    ...first,
    text: first === last ? first.text : `${first.text} ${last.text}`,
    end: last.end,
    ...meaning,
  };
}
