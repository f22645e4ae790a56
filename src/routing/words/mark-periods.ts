import { addDays, weekdayOf } from '../calendar';
import type { Tag } from '../languages/language';
import { has, is, joined, type Mark, type Period } from './mark';

const days: Tag[] = ['today', 'yesterday', 'twoDaysAgo', 'weekday'];
const units: Tag[] = ['dayUnit', 'weekUnit', 'monthUnit', 'weekend'];
const qualifiers: Tag[] = ['month', 'number', 'partOfDay', 'this', 'last', 'past', 'ago', 'since', 'range'];

/** Replaces each run of words that names some days with one `period` mark. Within a run, order is free. */
export function markPeriods(marks: readonly Mark[], today: () => string): Mark[] {
  const result: Mark[] = [];
  let next = 0;
  for (const [at, first] of marks.entries()) {
    if (at < next) continue;
    if (is(first, 'weekSummary') && !is(marks[at + 1], 'task', 'thing')) {
      const period = { from: mondayOf(today()), to: today() };
      result.push({ ...first, tags: new Set(['period', 'summary']), period });
      continue;
    }
    const run = runAt(marks, at);
    const period =
      has(run, ...days, ...units, 'month') || run.some(({ text }) => isDate(text))
        ? periodOf(run, today())
        : undefined;
    const last = run.at(-1);
    next = at + (period ? run.length : 1);
    result.push(
      period && last
        ? joined(first, last, {
            tags: new Set(is(first, 'whileAway') ? ['period', 'whileAway'] : ['period']),
            period,
          })
        : first,
    );
  }
  return result;
}

function runAt(marks: readonly Mark[], at: number): Mark[] {
  const isTime = (mark?: Mark) => is(mark, ...days, ...units, ...qualifiers) || isDate(mark?.text ?? '');
  const joins = (mark?: Mark) => is(mark, 'and', 'to', 'with', 'article', 'in');
  let end = at;
  while (isTime(marks[end]) || (end > at && joins(marks[end]) && isTime(marks[end + 1]))) end++;
  // "One" and "bir" are seldom counts at the end of a run: "yesterday's one", "dün bir şey".
  while (end > at && is(marks[end - 1], 'number', 'this') && is(marks[end - 1], 'thing', 'filler', 'pointer'))
    end--;
  return marks.slice(at, end);
}

function periodOf(run: Mark[], today: string): Period | undefined {
  const named = [...datesIn(run, today), ...daysIn(run, today)].sort();
  const [from, to] = [named[0], named.at(-1)];
  const period = from && to ? { from, to } : unitsIn(run, today);
  return period && has(run, 'since') ? { from: period.from, to: today } : period;
}

/** "March 3 and March 5", "3-5 Mart", "2026-03-03". A date without a year is the latest such. */
function datesIn(run: Mark[], today: string): string[] {
  const months = valuesOf(run, 'month');
  const numbers = valuesOf(run, 'number');
  const year = numbers.find((number) => number >= 1970);
  const dates = (months.length > 0 ? numbers : [])
    .filter((number) => number <= 31)
    .map((day, index) => {
      const inYear = (which: number) => `${which}-${pad(months[index] ?? months[0])}-${pad(day)}`;
      const thisYear = Number(today.slice(0, 4));
      return inYear(year ?? (inYear(thisYear) <= today ? thisYear : thisYear - 1));
    });
  return [...dates, ...run.map((mark) => mark.text)].filter(isDate);
}

function daysIn(run: Mark[], today: string): string[] {
  return run.flatMap((mark) => {
    if (is(mark, 'today')) return today;
    if (is(mark, 'yesterday')) return addDays(today, -1);
    if (is(mark, 'twoDaysAgo')) return addDays(today, -2);
    if (!is(mark, 'weekday') || !mark.value) return [];
    if (has(run, 'last') && has(run, 'weekUnit')) return addDays(mondayOf(today), mark.value - 8);
    const back = (weekdayOf(today) - mark.value + 7) % 7;
    return addDays(today, -(back === 0 && has(run, 'last') ? 7 : back));
  });
}

function unitsIn(run: Mark[], today: string): Period | undefined {
  const count = valuesOf(run, 'number').find((number) => number > 0 && number < 1000);
  const upToToday = has(run, 'past') || (has(run, 'last') && count !== undefined && !has(run, 'ago'));
  const length = has(run, 'dayUnit') ? 1 : has(run, 'weekUnit') ? 7 : has(run, 'monthUnit') ? 30 : undefined;
  if (length && upToToday) return { from: addDays(today, 1 - (count ?? 1) * length), to: today };

  const back = has(run, 'ago') ? (count ?? 1) : has(run, 'last') ? 1 : has(run, 'this') ? 0 : undefined;
  const within = (from: string, to: string) => ({ from, to: to < today ? to : today });
  if (has(run, 'weekend')) {
    const saturday = addDays(mondayOf(today), weekdayOf(today) >= 6 && !back ? 5 : -2);
    return within(saturday, addDays(saturday, 1));
  }
  const [month] = valuesOf(run, 'month');
  const isMonthName = month && run.some((mark) => is(mark, 'month') && mark.text.length > 3);
  if (isMonthName) return within(...monthBefore(today, (Number(today.slice(5, 7)) - month + 12) % 12));
  if (back === undefined) return undefined;
  if (length === 1) return within(addDays(today, -back), addDays(today, -back));
  if (length === 7)
    return within(addDays(mondayOf(today), -7 * back), addDays(mondayOf(today), 6 - 7 * back));
  return length && within(...monthBefore(today, back));
}

function monthBefore(today: string, back: number): [first: string, last: string] {
  const first = (offset: number) =>
    new Date(Date.UTC(Number(today.slice(0, 4)), Number(today.slice(5, 7)) - 1 - offset))
      .toISOString()
      .slice(0, 10);
  return [first(back), addDays(first(back - 1), -1)];
}

const valuesOf = (run: Mark[], tag: Tag) => run.flatMap((mark) => (is(mark, tag) ? (mark.value ?? []) : []));
const mondayOf = (day: string) => addDays(day, 1 - weekdayOf(day));
const pad = (number = 0) => String(number).padStart(2, '0');
const isDate = (text: string) =>
  /^(19|20)\d\d-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && addDays(text, 0) === text;
