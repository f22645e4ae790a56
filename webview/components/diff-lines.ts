import { structuredPatch } from 'diff';
import { visible } from '../../src/model/text';
import type { ToolDiff } from '../../src/model/transcript';

export type DiffLine =
  | { sign: '+' | '-' | ' '; number: number; text: string }
  /** Lines left out between two hunks, or a missing final newline. */
  | { sign: 'note'; of: 'gap' | 'newline' };

/** The page is frozen while it compares, so it gives up before that is felt as a hang. */
const compareMs = 1500;

/** A unified diff to read. A removed line has its old number, and any other its new one. Nothing, if it takes too long. */
export function diffLines(before: string, after: string): DiffLine[] | undefined {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: compareMs });
  // Between two sides that both end their lines with CRLF, it is noise. Otherwise it may be the whole change.
  const crlfIsNews = before !== '' && after !== '' && before.includes('\r\n') !== after.includes('\r\n');
  return patch && linesOfHunks(patch.hunks, crlfIsNews);
}

export function linesOfHunks(hunks: ToolDiff['hunks'], crlfIsNews = false): DiffLine[] {
  return hunks.flatMap(({ oldStart, newStart, lines }, at): DiffLine[] => {
    let [old, fresh] = [oldStart, newStart];
    const shown = lines.map((line): DiffLine => {
      const text = visible(crlfIsNews ? line.slice(1) : line.slice(1).replace(/\r$/, ''));
      if (line.startsWith('\\')) return { sign: 'note', of: 'newline' };
      if (line.startsWith('-')) return { sign: '-', number: old++, text };
      if (line.startsWith('+')) return { sign: '+', number: fresh++, text };
      old++;
      return { sign: ' ', number: fresh++, text };
    });
    return at > 0 ? [{ sign: 'note', of: 'gap' }, ...shown] : shown;
  });
}
