import { Range, workspace, type Diagnostic, type TextDocument } from 'vscode';
import { changeAt } from '../diffs/change-uri';
import type { Excerpt } from './excerpt';

/** Whole lines. A selection that ends at the start of a line does not take that line in. */
export function excerptOf(document: TextDocument, { start, end }: Range, problems: Diagnostic[]): Excerpt {
  const { uri } = document;
  const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  return {
    folder: workspace.getWorkspaceFolder(uri)?.uri.fsPath,
    task: changeAt(uri)?.task,
    path: changeAt(uri)?.path ?? workspace.asRelativePath(uri, false),
    first: start.line + 1,
    last: last + 1,
    language: document.languageId,
    code: document.getText(document.validateRange(new Range(start.line, 0, last, Number.MAX_SAFE_INTEGER))),
    unsaved: document.isDirty,
    problems: problems.map(({ source, message }) => (source ? `${message} (${source})` : message)),
  };
}
