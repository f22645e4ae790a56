import { deflateSync } from 'node:zlib';
import { lineDiff, linesOf, type Edit } from './line-diff';

const contextLines = 3;

/** The hunks of a unified diff, one character for each byte. */
export function textHunks(before: Buffer, after: Buffer): string {
  const old = linesOf(before);
  let text = '';
  let shift = 0;
  for (const edits of nearEachOther(lineDiff(old, linesOf(after)))) {
    const first = Math.max(0, (edits[0]?.start ?? 0) - contextLines);
    let [body, at, growth] = ['', first, 0];
    for (const { start, end, lines } of edits) {
      body += signed(' ', old.slice(at, start)) + signed('-', old.slice(start, end)) + signed('+', lines);
      growth += lines.length - (end - start);
      at = end;
    }
    const last = Math.min(old.length, at + contextLines);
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
    if (edit.start - end > 2 * contextLines) groups.push([]);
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

const digits = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const bytesInLine = 52;

/** A whole file in git's binary patch format: deflated, in base 85, each line led by a letter for its length. */
export function binaryHunk(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let at = 0; at < packed.length; at += bytesInLine) {
    const chunk = packed.subarray(at, at + bytesInLine);
    const padded = Buffer.concat([chunk], Math.ceil(chunk.length / 4) * 4);
    const line = [digits.charAt(digits.indexOf('A') + chunk.length - 1)];
    for (let offset = 0; offset < padded.length; offset += 4) {
      const word = padded.readUInt32BE(offset);
      for (let power = 4; power >= 0; power--) line.push(digits.charAt(Math.floor(word / 85 ** power) % 85));
    }
    lines.push(line.join(''));
  }
  return `${lines.join('\n')}\n\n`;
}
