import type { Language } from '../languages/language';
import { languages } from '../languages/languages';
import { tags, type Tag } from '../languages/tag';

export interface Phrase {
  words: string[];
  tag: Tag;
  value?: number;
  isLoan?: boolean;
}

/** Every phrase of a language, with its choices written out. */
export function phrasesOf({ phrases, weekdays, months, numbers }: Language): Phrase[] {
  const listed = Object.entries(phrases).flatMap(([tag, list]) =>
    list
      .split(',')
      .flatMap(expand)
      .map((phrase) => ({ words: phrase.trim().split(/\s+/), tag: tag as Tag })),
  );
  return [
    ...listed,
    ...counted(weekdays, 'weekday'),
    ...counted(months, 'month'),
    ...counted(numbers, 'number'),
  ];
}

const lentWords =
  tags(`filler remark task newTask diff changes summary status standup fresh same scratch again value
  today yesterday weekday weekUnit weekend last`);
const lentVerbs = tags('resume review inspect takeOver retry rerun stop close');
/** In words. Anything longer is no loan, but a sentence in the other language. */
const longestLoan = 3;
const longestLoanVerb = 2;

/** What people who speak `language` take from the others: "abi, what did we do geçen hafta", "double-check etsin". */
export function loansTo(language: Language): Phrase[] {
  const { afterLoanVerb } = language;
  const endings = afterLoanVerb === undefined ? [] : expand(afterLoanVerb);
  return languages
    .filter((other) => other !== language)
    .flatMap(phrasesOf)
    .filter(({ words }) => words.length <= longestLoan && words.join('').length > 2)
    .flatMap((phrase) => {
      if (lentWords.has(phrase.tag)) return [{ ...phrase, isLoan: true }];
      if (!lentVerbs.has(phrase.tag) || phrase.words.length > longestLoanVerb) return [];
      return endings.map((ending) =>
        ending ? { ...phrase, words: [...phrase.words, ending] } : { ...phrase, isLoan: true },
      );
    });
}

function counted(list: string, tag: Tag): Phrase[] {
  return list
    .split(/\s+/)
    .flatMap((spellings, at) =>
      spellings.split('|').map((each) => ({ words: each.split('-'), tag, value: at + 1 })),
    );
}

function expand(pattern: string): string[] {
  const choice = /\(([^()]*)\)/.exec(pattern);
  if (!choice) return [pattern];
  return (choice[1] ?? '').split('|').flatMap((option) => expand(pattern.replace(choice[0], option)));
}
