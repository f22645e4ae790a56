import {
  CodeAction,
  CodeActionKind,
  DiagnosticSeverity,
  l10n,
  languages,
  workspace,
  type CodeActionProvider,
  type Disposable,
} from 'vscode';
import type { CommandId } from '../commands/command-table';
import type { Services } from '../services';
import { excerptOf } from './excerpt-of';

/** Quick fixes that hand an error or a warning to an agent. */
export function offerProblemActions({ overview }: Services): Disposable[] {
  const provider: CodeActionProvider = {
    provideCodeActions(document, _range, { diagnostics }) {
      const problems = diagnostics.filter(({ severity }) => severity <= DiagnosticSeverity.Warning);
      if (problems.length === 0 || !workspace.isTrusted) return [];
      const range = problems.map(({ range }) => range).reduce((all, each) => all.union(each));
      const excerpt = excerptOf(document, range, problems);
      const fix = (title: string, command: CommandId) =>
        Object.assign(new CodeAction(title, CodeActionKind.QuickFix), {
          diagnostics: problems,
          command: { title, command, arguments: [excerpt] },
        });
      return [
        fix(l10n.t('Fix in a new Devam task'), 'devam.newTaskFromSelection'),
        ...(overview.current?.focus ? [fix(l10n.t('Send to a Devam task'), 'devam.sendSelection')] : []),
      ];
    },
  };
  return [
    languages.registerCodeActionsProvider({ scheme: 'file' }, provider, {
      providedCodeActionKinds: [CodeActionKind.QuickFix],
    }),
  ];
}
