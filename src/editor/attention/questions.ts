import { window } from 'vscode';
import type { Ask } from '../../model/approval';
import { inert, inertLine } from '../text/inert';

type Questions = Extract<Ask, { kind: 'questions' }>['questions'];

/** The labels chosen for each question. Nothing, when the person leaves one unanswered. */
export async function askQuestions(asker: string, questions: Questions): Promise<string[][] | undefined> {
  const choices: string[][] = [];
  for (const { text, options, multiple } of questions) {
    const rows = options.map(({ label, description }) => ({
      label: inertLine(label, 200),
      detail: description && inertLine(description, 300),
      choice: label,
    }));
    const shown = { title: inert(text), placeHolder: asker, ignoreFocusOut: true };
    const picked = multiple
      ? await window.showQuickPick(rows, { ...shown, canPickMany: true })
      : await window.showQuickPick(rows, shown);
    const labels = [picked ?? []].flat().map(({ choice }) => choice);
    if (labels.length === 0) return undefined;
    choices.push(labels);
  }
  return choices;
}
