import { lineDiff, linesOf, type Edit } from './line-diff';

const context = 3;

/** The hunks of a unified diff, one character for each byte. */
export function textHunks(before: Buffer, after: Buffer): string {
  const old = linesOf(before);
  let text = '';
  let shift = 0;
  for (const edits of nearEachOther(lineDiff(old, linesOf(after)))) {
    const first = Math.max(0, (edits[0]?.start ?? 0) - context);
    let [body, at, growth] = ['', first, 0];
    for (const { start, end, lines } of edits) {
      body += signed(' ', old.slice(at, start)) + signed('-', old.slice(start, end)) + signed('+', lines);
      growth += lines.length - (end - start);
      at = end;
    }
    const last = Math.min(old.length, at + context);
    text += `@@ -${range(first, last - first)} +${range(first + shift, last - first + growth)} @@\n`;
    text += body + signed(' ', old.slice(at, last));
    shift += growth;
  }
  return text;
}

function nearEachOther(edits: Edit[]): Edit[][] {
  const groups: Edit[][] = [];
  let end = -Infinity;
  for (const edit of edits) {
    if (edit.start - end > 2 * context) groups.push([]);
    groups.at(-1)?.push(edit);
    end = edit.end;
  }
  return groups;
}

function signed(sign: string, lines: string[]): string {
  return lines
    .map((line) => sign + line + (line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n'))
    .join('');
}

function range(start: number, count: number): string {
  return count === 1 ? String(start + 1) : `${count === 0 ? start : start + 1},${count}`;
}
