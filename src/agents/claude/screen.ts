import type { ScreenView } from '../adapter';

/** What Claude Code has at the bottom of its screen, where keys would go. */
export type Composer =
  | { kind: 'empty' }
  | { kind: 'draft' }
  /** A dialog, a menu, shell mode, or anything else that is not known to take a prompt. */
  | { kind: 'absent' };

const isRule = (line: string) => /^─.*─\s*$/.test(line);
const promptMark = /^[❯>](\s|$)/;
const markWidth = 2;

/** The composer is the text between two rules, starting with the prompt mark, that has the cursor in it. */
export function composerOf(view: ScreenView): Composer {
  const rows = rowsAroundCursor(view);
  const first = rows?.top === undefined ? undefined : rows.top + 1;
  if (!rows || !view.bracketedPaste) return { kind: 'absent' };
  if (first === undefined) return { kind: 'draft' };
  const line = view.lines[first] ?? '';
  if (!promptMark.test(line)) return { kind: 'absent' };
  if (rows.bottom > first + 1 || view.cursor.column > markWidth) return { kind: 'draft' };

  // A placeholder is dim, all but its first letter where the cursor is drawn over that.
  const solid = (view.solidLines[first] ?? '').slice(markWidth).trimEnd();
  const placeholder = solid.length === 1 && line.slice(markWidth).trimEnd().length > 1;
  return { kind: solid === '' || placeholder ? 'empty' : 'draft' };
}

/** The composer's visible text, which is only the end of a long draft. */
export function composerText(view: ScreenView): string {
  const rows = rowsAroundCursor(view);
  const lines = rows ? view.lines.slice((rows.top ?? -1) + 1, rows.bottom) : [];
  return lines.map((line) => line.slice(markWidth)).join('\n');
}

/** `top` is absent where a draft is taller than the screen. */
function rowsAroundCursor({ lines, cursor }: ScreenView): { top?: number; bottom: number } | undefined {
  const bottom = lines.findIndex((line, row) => row > cursor.row && isRule(line));
  const top = lines.findLastIndex((line, row) => row < cursor.row && isRule(line));
  if (bottom < 0) return undefined;
  return top < 0 ? { bottom } : { top, bottom };
}

export function shows(view: ScreenView, words: RegExp): boolean {
  return words.test(view.lines.join('\n'));
}

/** What a screen that comes before the composer wants. No signal is given meanwhile. */
export function openingQuestion(view: ScreenView): string {
  const wants = shows(view, /trust/i)
    ? 'asks whether you trust this folder'
    : shows(view, /log ?in|sign in|API key/i)
      ? 'asks how you want to log in'
      : 'has a question before it starts';
  return `Claude Code ${wants}: answer it in the terminal.`;
}
