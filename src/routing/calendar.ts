const MINUTE = 60_000;
const DAY = 86_400_000;

/** The local date of an instant, as YYYY-MM-DD. */
export const dayOf = (time: number, timeZone: string) => localTime(time, timeZone).slice(0, 10);

/** Monday is 1. */
export const weekdayOf = (day: string) => new Date(day).getUTCDay() || 7;

/** The instants that the local days `from` to `to` cover: `from <= time < before`. */
export function spanOf(from: string, to: string, timeZone: string): { from: number; before: number } {
  return { from: instantOf(from, timeZone), before: instantOf(addDays(to, 1), timeZone) };
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
}

/** When local clocks reach so many minutes into a day. Found by bisection, since a change of the clocks skips some times. */
export function instantOf(day: string, timeZone: string, minutes = 0): number {
  const inUtc = Date.parse(day) / MINUTE + minutes;
  const wanted = new Date(inUtc * MINUTE).toISOString().slice(0, 16);
  let [before, reached] = [inUtc - DAY / MINUTE, inUtc + DAY / MINUTE];
  while (reached - before > 1) {
    const middle = Math.floor((before + reached) / 2);
    if (localTime(middle * MINUTE, timeZone) < wanted) before = middle;
    else reached = middle;
  }
  return reached * MINUTE;
}

/** Making a format costs far more than using one. */
const formats = new Map<string, Intl.DateTimeFormat>();

/** As YYYY-MM-DDThh:mm. */
function localTime(time: number, timeZone: string): string {
  const digits = { month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit' } as const;
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', ...digits, hourCycle: 'h23' });
  formats.set(timeZone, format);
  const [month, day, year = '', hour, minute] = format.format(time).match(/\d+/g) ?? [];
  return `${year.padStart(4, '0')}-${month}-${day}T${hour}:${minute}`;
}
