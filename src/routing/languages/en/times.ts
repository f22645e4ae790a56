import type { Language } from '../language';

export const times: Language['phrases'] = {
  today: 'today, todays, tonight, this (morning|afternoon|evening), earlier today, to day',
  yesterday: 'yesterday, yesterdays, yday, last night',
  twoDaysAgo: 'day before yesterday',
  dayUnit: 'day, days',
  weekUnit: 'week, weeks',
  monthUnit: 'month, months',
  weekend: 'weekend, week end',
  partOfDay: 'morning, afternoon, evening, night',
  this: 'this',
  last: 'last, previous',
  past: 'past, (in|over|during) the (last|past)',
  ago: 'ago',
  since: 'since',
  range: 'between, through, thru, until, till',
};
