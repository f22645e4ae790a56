import type { Span } from './service';

/** These show that a text goes on, and keep a service from trimming the white space at the cut. */
const goesOn: Span = { text: '\n…' };
const wentBefore: Span = { text: '…\n' };

/** `spans` as messages of at most `length` characters, with nothing left out. It cuts after a line where it can. */
export function split(spans: Span[], length: number): Span[][] {
  const whole = spans.map(({ text }) => text).join('');
  const room = length - goesOn.text.length - wentBefore.text.length;
  const parts: Span[][] = [];
  for (let start = 0; start < whole.length;) {
    const end =
      whole.length - start <= room ? whole.length : cutBefore(whole, start + room, start + room / 2);
    const part = between(spans, start, end);
    parts.push([...(start > 0 ? [wentBefore] : []), ...part, ...(end < whole.length ? [goesOn] : [])]);
    start = end;
  }
  return parts;
}

function cutBefore(text: string, latest: number, earliest: number): number {
  const afterLine = text.lastIndexOf('\n', latest - 1) + 1;
  if (afterLine > earliest) return afterLine;
  return /[\ud800-\udbff]/.test(text.charAt(latest - 1)) ? latest - 1 : latest;
}

function between(spans: Span[], start: number, end: number): Span[] {
  let offset = 0;
  return spans.flatMap((span) => {
    const text = span.text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += span.text.length;
    return text ? [{ ...span, text }] : [];
  });
}
