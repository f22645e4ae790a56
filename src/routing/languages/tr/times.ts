import type { Language } from '../language';

export const times: Language['phrases'] = {
  today: 'bugun, bu (sabah|aksam|gun), bugunku',
  yesterday: 'dun, dunku',
  twoDaysAgo: '(evvelsi|onceki|evvelki) gun, dunden onceki gun',
  dayUnit: 'gun',
  weekUnit: 'hafta',
  monthUnit: 'ay',
  weekend: 'hafta sonu, haftasonu',
  partOfDay: 'sabah, aksam, gece, ogleden sonra, oglen',
  this: 'bu',
  last: 'gecen, gectigimiz, onceki',
  past: 'son',
  ago: 'once, evvel, onceki',
  since: 'beri, bu yana, itibaren',
  range: 'arasinda, arasi, arasindaki',
};
