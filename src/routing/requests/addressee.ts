import type { Language } from '../languages/language';
import { endsClause, is, isGlue, type Mark } from '../words/mark';

export interface Addressee {
  mark: Mark;
  /** `order`: "have codex …", "tell codex to …". `question`: "ask codex why …". `mention`: "codex, …". */
  manner: 'order' | 'question' | 'mention';
  /** The marks of what is said to it, when they stand apart from the address. */
  message?: Mark[];
}

/** The agent, or reviewer, to whom a sentence opens by speaking. */
export function addresseeOf(marks: Mark[], { head }: Language): Addressee | undefined {
  const at = marks.findIndex((mark) => !isGlue(mark) && !is(mark, 'use'));
  const [lead, mark, rest] = [marks.slice(0, at), marks[at], marks.slice(at + 1)];
  if (!mark || !is(mark, 'agent', 'reviewer') || mark.form === 'of' || rest.every(isGlue)) return undefined;
  const [next] = rest;
  if (is(next, 'break') && mark.form === 'plain') return { mark, manner: 'mention', message: rest };

  if (head === 'first') {
    const verb = lead.findLast((each) => !is(each, 'article'));
    if (mark.agent && is(lead.at(-1), 'article')) return undefined;
    if (is(verb, 'have')) return { mark, manner: 'order', message: rest };
    if (is(verb, 'tell'))
      return {
        mark,
        manner: is(next, 'to') ? 'order' : is(verb, 'ask') ? 'question' : 'mention',
        message: rest,
      };
    return is(verb, 'use') || mark.form === 'with' ? { mark, manner: 'mention' } : undefined;
  }
  const mannerOf = (telling?: Mark) => (is(telling, 'ask') ? 'question' : 'order');
  const end = rest.findIndex(endsClause);
  const verb = (end < 0 ? rest : rest.slice(0, end)).findLast((each) => !isGlue(each) || is(each, 'tell'));
  if (mark.form === 'to' && is(next, 'tell')) return { mark, manner: mannerOf(next), message: rest.slice(1) };
  if (mark.form === 'to' && is(verb, 'tell')) return { mark, manner: mannerOf(verb) };
  const isSubject = mark.form === 'plain' && (is(verb, 'wish') || verb?.form === 'third');
  return isSubject || mark.form === 'with' || mark.form === 'to' ? { mark, manner: 'mention' } : undefined;
}
