// Endings are written for folded words, in which ı and i, and ü and u, are one letter each.
import { tags, type Form, type Inflection, type Tag } from '../language';

const nouns =
  tags(`issue option message task thing newTask diff changes findings agent theAgent otherAgent reviewer fresh same widget
  generic content summary status standup which today yesterday weekday month dayUnit weekUnit monthUnit weekend partOfDay`);
const orders =
  tags(`runChecks openPr makePr workBacklog stopBacklog start resume goTo work review inspect give takeOver use choose retry try rerun run stop close mark show create
  tell ask fix newTask summary status`);
const reports = tags('activity changed finished failed');

const owned = '(?:s?[iu]n?|[iu]?m[iu]z)?';
const past = '(?:[iu]?[ln])?(?:[dt][iu]|m[iu]s(?:[dt][iu])?|[iu]?yor(?:du)?)';

/** Negative endings are in no row: "deneme" (don't try) is never read as "dene". */
const endings = (
  [
    [nouns, 'object', 's?[iu]|y[iu]|s?[iu]n[iu]|[iu]?m[iu]z[iu]?'],
    [nouns, 'to', `${owned}y?[ae]`],
    [nouns, 'in', `${owned}[dt][ae]`],
    [nouns, 'from', `${owned}[dt][ae]n`],
    [nouns, 'with', `${owned}y?l[ae]`],
    [nouns, 'of', `${owned}n?[iu]n|(?:${owned}[dt][ae])?k[iu](?:n[ie])?`],
    [
      orders,
      'plain',
      'y?[ae]l[iu]m|y?[ae]y[iu]m|y?[iu]n(?:[iu]z)?|s[ae]n[ae]|[aeiu]?r|y?[ae]bilir(?:sin|iz)|y?[iu]ver',
    ],
    [
      orders,
      'plain',
      '(?:[aeiu]?r|y?[ae]bilir)m[iu](?:s[iu]n|y[iu][mz])|m[ae]k|[iu]?yoru[mz]|s[ae]k|y?[iu]p',
    ],
    // Polite requests: "kapatman mümkün mü", "bakarsan sevinirim", "incelemesini istiyorum".
    [orders, 'plain', 'm[ae]n(?:[iu]z)?[iu]?|(?:[aeiu]?r)?s[ae]n(?:[iu]z)?'],
    [orders, 'third', 'm[ae]s[iu]n[iu]'],
    [tags('review inspect takeOver'), 'third', '(?:[aeiu]?r)?s[ae]'],
    // A borrowed verb: "stop'la", "review'lasın".
    [orders, 'plain', 'l[ae](?:t|y[ae]l[iu]m|s[ae]n[ae])?'],
    [orders, 'third', 'l[ae]s[iu]n'],
    [orders, 'able', 'y?[ae]bilir'],
    [orders, 'third', '(?:y?[iu]ver)?s[iu]n'],
    [reports, 'plain', `${past}(?:[km]|[iu][mz])?`],
    [
      reports,
      'plain',
      '(?:[iu]?l)?(?:[dt][iu](?:g[iu]|kl[ae]r[iu])(?:m(?:[iu]z)?)?|y?[ae]n(?:l[ae]r)?)(?:n?[aeiu])?',
    ],
    [reports, 'second', `${past}(?:n|s[iu]n)`],
  ] satisfies [Set<Tag>, Form, string][]
).map(([of, form, pattern]) => ({ of, form, pattern: new RegExp(`^(?:${pattern})$`) }));

const longestEnding = 14;

export function inflections(written: string): Inflection[] {
  const word = written.replaceAll("'", '');
  return splits(word, 2).flatMap(([stem, typed]) => {
    const ending = withVowels(typed);
    return endings
      .filter(({ pattern }) => pattern.test(ending))
      .flatMap(({ of, form }) => asWrittenAlone(stem, ending).map((alone) => ({ stem: alone, form, of })));
  });
}

/** Quick typing drops an ending's last vowel: "dönelm", "baksn", "görevni". */
const withVowels = (ending: string) => ending.replace(/([ls])([mn])$/, '$1i$2').replace(/^n[aeiu]$/, 'i$&');

export function tagByEnding(word: string): Tag | undefined {
  if (/..(?:[iu]nc[ae]|(?:r|z|d[iu]y|yor|y|s)s[ae]|[rz]ken|[dt][iu]kt[ae]n|[dt][iu]g[iu]nd[ae])$/.test(word))
    return 'condition';
  if (/.(?:[^cfhkpst]d[iu]|[cfhkpst]t[iu]|.yor?|.m[iu]s|[ae]c[ae]k)$/.test(word)) return 'statement';
  return /...s[iu]n$/.test(word) ? 'wish' : undefined;
}

const nounEnding = /^(?:l[ae]r)?(?:s?[iu]n?)?(?:y?[aeiu]|n?[iu]n|[dt][ae](?:n|ki)?|y?l[ae])?$/;
const verbEnding =
  /^(?:[iu]?[ln])?(?:m[ae](?:k|s[iu]n?[aeiu]?|y[aeiu]|[dt][ae])?|s[iu]n|[iu]?yor|y?[ae]n|[dt][iu](?:g[iu]m[iu]z)?)$/;

export function stems(word: string): string[] {
  const found = splits(word, 3).filter(([, ending]) => nounEnding.test(ending) || verbEnding.test(ending));
  return [word, ...found.flatMap(([stem, ending]) => asWrittenAlone(stem, ending))];
}

function splits(word: string, shortestStem: number): [stem: string, ending: string][] {
  const found: [string, string][] = [];
  for (let at = Math.max(shortestStem, word.length - longestEnding); at < word.length; at++)
    found.push([word.slice(0, at), word.slice(at)]);
  return found;
}

const hardened: Record<string, string> = { b: 'p', d: 't', g: 'k' };

/** A last consonant softens before a vowel: "et" and "edelim", "değişiklik" and "değişikliği". */
function asWrittenAlone(stem: string, ending: string): string[] {
  const hard = /^[aeiu]/.test(ending) ? hardened[stem.slice(-1)] : undefined;
  return hard ? [stem, stem.slice(0, -1) + hard] : [stem];
}
