import type { Caller } from '../../contract/operations/callers';
import type { Period } from '../../contract/operations/transfer';
import { DevamError } from '../../model/errors';
import { spanOf } from '../../routing/calendar';
import { timeZoneOf } from '../words/decide';

export interface Span {
  from: number;
  before: number;
}

/** The instants that the caller's days cover. */
export function spanFor({ from, to }: Period, caller: Caller): Span {
  if (from && to && from > to)
    throw new DevamError('bad-input', `The period starts on ${from}, after its end on ${to}. Swap the two.`);
  // No record is outside these days, and the calendar does not reach to the ends of what a date can name.
  const within = (day: string) => (day < '1970' ? '1970-01-01' : day > '9000' ? '9000-01-01' : day);
  return spanOf(within(from ?? '0'), within(to ?? '9999'), timeZoneOf(caller));
}
