import type { Language } from '../language';
import { inflections, stems, tagByEnding } from './endings';
import { phrases } from './phrases';

export const turkish: Language = {
  code: 'tr',
  head: 'last',
  spelling: /[çğıöşüÇĞİÖŞÜ]|(?:iyor|uyor|elim|alim|[ai]nca|l[ae]r[iı]n?[iı]?|sin|s[iu]n[iu])\b/,
  phrases,
  weekdays: 'pazartesi sali carsamba persembe cuma cumartesi pazar',
  months: 'ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik',
  numbers: 'bir iki uc|birkac dort bes alti yedi sekiz dokuz on',
  stopWords: new Set(
    `ama bir bu cok da daha de diye en gibi hem her icin ile ilgili ki mi mu ne neden niye o olan olarak su ve veya
    ya`.split(/\s+/),
  ),
  inflections,
  tagByEnding,
  stems,
};
