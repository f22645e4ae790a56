import { stemmer } from '@orama/stemmers/english';
import type { Language } from '../language';
import { grammar } from './grammar';
import { questions, timeParts, times } from './questions';
import { options, things } from './things';
import { verbs } from './verbs';

const possessors = new Set([
  'agent',
  'task',
  'today',
  'yesterday',
  'weekday',
  'weekUnit',
  'monthUnit',
] as const);

export const english: Language = {
  code: 'en',
  head: 'first',
  phrases: { ...verbs, ...questions, ...things, ...grammar, ...times },
  weekdays: 'monday|mon tuesday|tue|tues wednesday|wed thursday|thu|thurs friday|fri saturday sunday',
  months: `january|jan february|feb march|mar april|apr may june|jun july|jul august|aug september|sep|sept
    october|oct november|nov december|dec`,
  numbers: `one two|couple three|few|third four|fourth five|fifth six|sixth seven|seventh eight|eighth nine|ninth
    ten|tenth eleven|eleventh twelve|twelfth thirteen|thirteenth fourteen|fourteenth fifteen|fifteenth
    sixteen|sixteenth seventeen|seventeenth eighteen|eighteenth nineteen|nineteenth twenty|twentieth`,
  timeParts,
  options,
  stopWords: new Set(
    `a about after an and are as at be been before being but by can cant could did didnt do does doesnt dont for
    from get gets getting got had has have how i if in instead into is isnt it its me my no not of on onto or our
    over should so some than that the their them then there these they this those to too up us via vs was we were
    what when where which while who why will with wont would you your`.split(/\s+/),
  ),
  inflections: (word) =>
    /'s$|days$/.test(word) ? [{ stem: word.replace(/'?s$/, ''), form: 'of', of: possessors }] : [],
  stems: (word) => [
    stemmer(word.replace(/is(e[ds]?|ing|ation)$/, 'iz$1').replace(/(?<=...)our(s?)$/, 'or$1')),
  ],
};
