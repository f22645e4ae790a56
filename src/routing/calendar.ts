const DAY = 86_400_000;

/** The local date of an instant, as YYYY-MM-DD. */
export function dayOf(time: number, timeZone: string): string {
  const parts = formatFor(timeZone).formatToParts(time);
  const part = (type: string) => parts.find((each) => each.type === type)?.value ?? '';
  return `${part('year').padStart(4, '0')}-${part('month')}-${part('day')}`;
}

/** The instants that the local days `from` to `to` cover: `from <= time < before`. */
export function spanOf(from: string, to: string, timeZone: string): { from: number; before: number } {
  return { from: startOf(from, timeZone), before: startOf(addDays(to, 1), timeZone) };
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
}

/** Found by bisection, since where clocks change at midnight a day has no 00:00, or two. */
function startOf(day: string, timeZone: string): number {
  const quarterHour = 900_000; // Every zone's offset is a multiple of it.
  let before = (Date.parse(day) - DAY) / quarterHour;
  let within = (Date.parse(day) + DAY) / quarterHour;
  while (within - before > 1) {
    const middle = Math.floor((before + within) / 2);
    if (dayOf(middle * quarterHour, timeZone) < day) before = middle;
    else within = middle;
  }
  return within * quarterHour;
}

/** Making a format costs far more than using one. */
const formats = new Map<string, Intl.DateTimeFormat>();

function formatFor(timeZone: string): Intl.DateTimeFormat {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' });
  formats.set(timeZone, format);
  return format;
}
