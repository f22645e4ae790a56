import { addDays, dayOf, instantOf, weekdayOf } from '../calendar';
import type { Language, TimePart } from '../languages/language';
import { languages } from '../languages/languages';
import { fold } from './spelling';

/** One time to come, in epoch milliseconds, or times that recur. */
export type When = { at: number } | { cron: string };

interface Now {
  now: number;
  timeZone: string;
}

/** What each part of a phrase such as "every monday at 9" gave. */
type Parts = Partial<Record<TimePart, string[]>> & { days: number[] };

/** The time that a whole phrase names: "tomorrow at 9", "in 2 hours", "every weekday at 8:30", "yarın 9'da". */
export function readWhen(phrase: string, now: Now): When | undefined {
  const parts = partsOf(phrase);
  return parts && whenOf(parts, now);
}

const mostWords = 9;

/**
 * The longest phrase of time with which a text begins or ends, and the rest of the text. It is vague if the hour had to
 * be guessed: "tomorrow", "every day at 3".
 */
export function whenAt(side: 'start' | 'end', text: string, now: Now) {
  const from = side === 'start' ? 0 : Math.max(0, text.length - 100);
  const gaps = Array.from(text.slice(from, from + 100).matchAll(/(?<=\S)\s|$/g), ({ index }) => from + index);
  for (const gap of side === 'start' ? gaps.slice(0, mostWords).reverse() : gaps.slice(-mostWords)) {
    const [before, after] = [text.slice(0, gap), text.slice(gap)];
    const parts = partsOf(side === 'start' ? before : after);
    const when = parts && whenOf(parts, now);
    if (when) return { when, isVague: isVague(parts), rest: (side === 'start' ? after : before).trim() };
  }
  return undefined;
}

/** The first phrase of time anywhere in a short text, and the text without it. */
export function whenIn(text: string, now: Now) {
  for (const { index } of text.matchAll(/(?<!\S)\S/g)) {
    const found = whenAt('start', text.slice(index), now);
    if (found) return { ...found, index, rest: text.slice(0, index) + found.rest };
  }
  return undefined;
}

const patternsOf = new Map(
  languages.map((language) => [
    language,
    Object.entries(language.timeParts).map(
      ([part, source]) => [part as TimePart, new RegExp(`^(?:${source})(?: |$)`)] as const,
    ),
  ]),
);

function partsOf(phrase: string): Parts | undefined {
  const words = fold(phrase)
    .replaceAll("'", '')
    .replace(/[,;]|[.:](?!\d)/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
  return languages.map((language) => partsIn(words, language)).find(Boolean);
}

function partsIn(words: string, language: Language): Parts | undefined {
  const parts: Parts = { days: [] };
  const weekdays = language.weekdays.split(' ').map((spellings) => spellings.split('|'));
  for (let rest = words; rest !== '';) {
    const [part, pattern] = patternsOf.get(language)?.find(([, each]) => each.test(rest)) ?? [];
    const [whole, ...values] = pattern?.exec(rest) ?? [];
    if (!part || !whole || (part === 'clock' && parts.clock)) return undefined;
    rest = rest.slice(whole.length);
    parts[part] = values;
    if (part === 'weekday' || part === 'weekdays')
      parts.days.push(weekdays.findIndex((spellings) => spellings.includes(values[0] ?? '')) + 1);
  }
  return parts;
}

function whenOf(parts: Parts, { now, timeZone }: Now): When | undefined {
  const { every, hours, minutes, hourly, daily, workdays, weekend, week, month } = parts;
  const count = Number((minutes ?? hours)?.[0] ?? 1);
  if (hourly || minutes || hours) {
    if (count === 0 || parts.clock || parts.days.length > 0 || workdays || weekend) return undefined;
    if (!every && !hourly) return parts.fromNow && { at: now + count * (minutes ? 60_000 : 3_600_000) };
    // Cron counts from the top of each hour or day, so other steps would come unevenly.
    if ((minutes ? 60 : 24) % count !== 0) return undefined;
    const step = count === 1 ? '*' : `*/${count}`;
    return { cron: minutes ? `${step} * * * *` : `0 ${step} * * *` };
  }

  const time = timeOf(parts);
  if (!time) return undefined;
  const days = workdays ? '1-5' : weekend ? '6,0' : parts.days.map((day) => day % 7).join() || (week && '1');
  if (every || daily || workdays || parts.weekdays) {
    const isNamed = days ?? month ?? daily ?? parts.day ?? parts.morning ?? parts.evening ?? parts.night;
    return isNamed ? { cron: `${time.minute} ${time.hour} ${month ? 1 : '*'} * ${days ?? '*'}` } : undefined;
  }
  const [weekday, another] = parts.days;
  if (another ?? weekend ?? week ?? month) return undefined;
  if (!(weekday ?? parts.clock ?? parts.noon ?? parts.midnight ?? parts.tomorrow ?? parts.tonight))
    return undefined;
  const today = dayOf(now, timeZone);
  const ahead = weekday ? (weekday - weekdayOf(today) + 7) % 7 : parts.tomorrow ? 1 : 0;
  // "Tomorrow night at 2" is early on the day after.
  const isPastMidnight = (parts.night ?? parts.midnight) && ahead > 0 && time.hour < 6 ? 1 : 0;
  const on = (offset: number) => instantOf(addDays(today, offset), timeZone, time.hour * 60 + time.minute);
  const at = on(ahead + isPastMidnight);
  if (at > now) return { at };
  return parts.today && !parts.tonight ? undefined : { at: on(weekday ? 7 : 1) };
}

function timeOf({ clock, noon, midnight, afternoon, evening, night, tonight }: Parts) {
  const isNight = night ?? tonight;
  if (!clock)
    return { hour: noon ? 12 : midnight ? 0 : afternoon ? 14 : evening ? 18 : isNight ? 22 : 9, minute: 0 };
  const [hours, minutes = 0, half] = clock;
  const [hour, minute] = [Number(hours), Number(minutes)];
  if (hour > (half ? 12 : 23) || minute > 59) return undefined;
  const isLate = half ? half === 'pm' : Boolean(afternoon ?? evening) || (isNight && hour >= 6 && hour < 12);
  return { hour: isLate ? (hour % 12) + 12 : half || isNight ? (hour === 12 ? 0 : hour) : hour, minute };
}

function isVague(parts: Parts): boolean {
  const { clock, morning, afternoon, evening, night, tonight } = parts;
  if (!clock) return !(parts.hourly ?? parts.hours ?? parts.minutes);
  const [hours = '', , half] = clock;
  return /^[1-6]$/.test(hours) && !(half ?? morning ?? afternoon ?? evening ?? night ?? tonight);
}
