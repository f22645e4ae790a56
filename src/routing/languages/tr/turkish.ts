import type { Language } from '../language';
import { inflections, stems, tagByEnding } from './endings';
import { grammar } from './grammar';
import { questions, timeParts, times } from './questions';
import { options, things } from './things';
import { verbs } from './verbs';

export const turkish: Language = {
  code: 'tr',
  head: 'last',
  spelling: /[çğıöşüÇĞİÖŞÜ]|'[yn]?[aeiu]|(?:iyor|uyor|elim|alim|[ai]nca|l[ae]r[iı]n?[iı]?|sin|s[iu]n[iu])\b/,
  phrases: { ...verbs, ...questions, ...things, ...grammar, ...times },
  weekdays: 'pazartesi sali carsamba persembe cuma cumartesi pazar',
  months: 'ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik',
  numbers: `bir iki uc|birkac dort bes alti yedi sekiz dokuz on on-bir|onbir on-iki|oniki on-uc|onuc
    on-dort|ondort on-bes|onbes on-alti|onalti on-yedi|onyedi on-sekiz|onsekiz on-dokuz|ondokuz yirmi`,
  afterLoanVerb: ['et', 'ettir', 'yap', 'yaptir', 'at', 'al'],
  timeParts,
  options,
  stopWords: new Set(
    `ama bir bu cok da daha de diye en gibi hem her icin ile ilgili ki mi mu ne neden niye o olan olarak su ve veya
    ya`.split(/\s+/),
  ),
  inflections,
  tagByEnding,
  stems,
};
