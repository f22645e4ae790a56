import { joined, msg } from '../../i18n/phrase';
import { DevamError, messageOf } from '../../model/errors';
import type { Recurrence, Task } from '../../model/task';
import { oneLine } from '../../model/text';
import { readWhen } from '../../routing/words/when';

interface Clocks {
  now: number;
  timeZone: string;
}

const isoTime = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?$/;
/** Enough of its shape to tell a pattern, right or wrong, from words. */
const cronPattern = /^(?:@\w+|[\d*?][^\s:]*(?:\s+[^\s:]+){4,6})$/;
const timeOfDay = /^([01]?\d|2[0-3]):([0-5]\d)$/;
/** A script that asks for "now" is a moment late by the time that it is read. */
const graceMs = 60_000;

/** When a task first starts, and how it repeats, from what the person asked for. */
export async function readTimes(
  { at, every }: { at?: number | string; every?: string },
  clocks: Clocks,
): Promise<Pick<Task, 'startsAt' | 'repeats'>> {
  if (at === undefined && every === undefined) return {};
  if (at !== undefined && every !== undefined)
    throw new DevamError('bad-input', msg`A task starts at one time or repeats, and not both.`);
  const { now, timeZone } = clocks;
  try {
    new Date(now).toLocaleString('en', { timeZone });
  } catch {
    throw new DevamError(
      'bad-input',
      msg`There is no time zone "${oneLine(timeZone)}". Name one such as Europe/Istanbul.`,
    );
  }
  return every === undefined ? { startsAt: await readTime(at ?? '', clocks) } : readRecurrence(every, clocks);
}

/** The first of its times that is later than `after`. A time that a clock change skips is taken right after the change. */
export async function nextTime({ cron, timeZone }: Recurrence, after: number): Promise<number | undefined> {
  const { Cron } = await import('croner');
  return new Cron(cron, { timezone: timeZone }).nextRun(new Date(after))?.getTime();
}

async function readTime(at: number | string, clocks: Clocks): Promise<number> {
  const time = typeof at === 'number' ? at : await timeIn(at.trim(), clocks).catch(() => undefined);
  if (time === undefined)
    throw new DevamError(
      'bad-input',
      msg`"${oneLine(String(at))}" is not a time. Write it as 22:30, 2027-03-01T09:00 or "tomorrow at 9".`,
    );
  if (time >= clocks.now - graceMs) return time;
  const local = new Date(time).toLocaleString('sv', { timeZone: clocks.timeZone });
  throw new DevamError('bad-input', msg`${local} (${clocks.timeZone}) has passed. Give a time to come.`);
}

async function timeIn(text: string, { now, timeZone }: Clocks): Promise<number | undefined> {
  // To the cron library a date is a pattern that matches once.
  if (isoTime.test(text)) return nextTime({ cron: text, timeZone }, 0);
  const [, hour, minute] = timeOfDay.exec(text) ?? [];
  if (hour && minute) return nextTime({ cron: `${Number(minute)} ${Number(hour)} * * *`, timeZone }, now);
  const when = readWhen(text, { now, timeZone });
  return when && 'at' in when ? when.at : undefined;
}

async function readRecurrence(every: string, clocks: Clocks) {
  const text = every.trim();
  // `--every "monday at 9"` has its "every" in the flag.
  const inWords = [text, `every ${text}`, `her ${text}`]
    .map((phrase) => readWhen(phrase, clocks))
    .find((when) => when && 'cron' in when);
  const repeats = { cron: inWords && 'cron' in inWords ? inWords.cron : text, timeZone: clocks.timeZone };
  const refusal = (cause = '') =>
    new DevamError(
      'bad-input',
      joined([
        msg`"${oneLine(every)}" is not a schedule. Write it as "0 9 * * 1-5" or "weekday at 9".`,
        cause,
      ]),
    );
  if (!cronPattern.test(repeats.cron)) throw refusal();
  const startsAt = await nextTime(repeats, clocks.now).catch((error: unknown) => {
    throw refusal(oneLine(messageOf(error).replace(/^CronPattern: /, ''), 200));
  });
  if (startsAt === undefined) throw new DevamError('bad-input', msg`The time "${repeats.cron}" never comes.`);
  return { startsAt, repeats };
}
