import { msg } from '../../i18n/phrase';
import type { ScreenView } from '../adapter';

/** What Claude Code has at the bottom of its screen, where keys would go. */
export type ComposerView =
  | 'empty'
  | 'draft'
  /** Plain text with the cursor in front of it: a draft, or a hint where colours are off. */
  | 'unclear'
  /** A dialog, a menu, shell mode, a subagent's view, a layout that Devam does not know, or too small a terminal. */
  | 'absent';

const isRule = (line: string) => line.startsWith('──');
const promptMark = /^[❯>](\s|$)/;
const markWidth = 2;

/** The composer is the text between two rules that starts with the prompt mark and has the cursor in it. */
export function composerOf(view: ScreenView): ComposerView {
  const { lines, solidLines, cursor } = view;
  const { top, bottom } = rulesRoundCursor(view);
  if (top < 0 || !view.bracketedPaste) return 'absent';
  // A tall draft scrolls, under a rule that counts the hidden lines.
  if (lines[top]?.includes('↑')) return 'draft';
  const line = lines[top + 1] ?? '';
  if (!promptMark.test(line)) return 'absent';
  if (cursor.row > top + 1 || cursor.column > markWidth) return 'draft';

  const text = line.slice(markWidth).trimEnd();
  if (text.startsWith('Message @')) return 'absent';
  // A hint is dim, but for a first letter that the cursor is drawn over.
  const solid = (solidLines[top + 1] ?? '').slice(markWidth).trimEnd();
  const hint = solid === '' || (solid.length === 1 && text.length > 1);
  if (!hint) return 'unclear';
  // Further lines of a draft may lie below the screen's edge.
  if (bottom < 0) return 'absent';
  return bottom > top + 2 && text === '' ? 'draft' : 'empty';
}

function rulesRoundCursor({ lines, cursor }: ScreenView): { top: number; bottom: number } {
  return {
    top: lines.findLastIndex((line, row) => row < cursor.row && isRule(line)),
    bottom: lines.findIndex((line, row) => row > cursor.row && isRule(line)),
  };
}

export function screenMatches(view: ScreenView, words: RegExp): boolean {
  return words.test(view.lines.join('\n'));
}

/** What a screen that comes before the composer wants. No signal is given meanwhile. */
export function openingQuestion(view: ScreenView): string {
  if (screenMatches(view, /Adding a new director/))
    return String(msg`Claude Code asks whether you trust a further directory: answer it in the terminal.`);
  if (screenMatches(view, /\btrust\b/i))
    return String(msg`Claude Code asks whether you trust this folder: answer it in the terminal.`);
  if (screenMatches(view, /\b(log ?in|sign in|API key)\b/i))
    return String(msg`Claude Code asks how you want to log in: answer it in the terminal.`);
  return String(msg`Claude Code has a question before it starts: answer it in the terminal.`);
}
