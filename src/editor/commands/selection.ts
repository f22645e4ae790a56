import {
  CodeAction,
  CodeActionKind,
  DiagnosticSeverity,
  languages,
  Range,
  window,
  workspace,
  type CodeActionProvider,
  type Diagnostic,
  type Disposable,
  type QuickPickItem,
  type TextDocument,
} from 'vscode';
import * as z from 'zod';
import { DevamError } from '../../model/errors';
import { cut, oneLine } from '../../model/text';
import { Ordinal } from '../../model/values';
import { currentFolder, requireFolder, requireTrust } from '../connection/workspace';
import { changeAt } from '../documents/change-files';
import type { Services } from '../services';
import { inertLine, t } from '../ui/labels';
import { agentRow, offeredAgents, taskRow } from '../ui/rows';
import type { CommandId, Subject } from '../ui/subject';
import { MessageBox, type Attachments } from './message-box';
import { startTask } from './start-task';
import { send } from './request';

type Row = QuickPickItem & { send: (prompt: string, attachments: Attachments) => Promise<void> };

export async function newTaskFromSelection(
  services: Services,
  _subject: Subject,
  argument: unknown,
): Promise<void> {
  const { excerpt, directory } = await selectedExcerpt(services, argument);
  const rows = offeredAgents(await services.devam.call('agent.list', { directory })).map((agent): Row => ({
    ...agentRow(agent),
    send: (prompt, attachments) => startTask(services, { directory, prompt, attachments, agent: agent.id }),
  }));
  askForInstruction(services, excerpt, t`New Task about ${inertLine(placeOf(excerpt))}`, rows);
}

/** Offers the open tasks of the file's project, that of the diff or the one last worked on first. */
export async function sendSelection(services: Services, _subject: Subject, argument: unknown): Promise<void> {
  const { devam } = services;
  const { excerpt, project } = await selectedExcerpt(services, argument);
  const { focus } = await devam.call('overview', {});
  const tasks = await devam.call('task.list', { part: 'recent', project });
  if (tasks.length === 0) return newTaskFromSelection(services, {}, excerpt);
  const isFirst = (task: { number: number }) => Number(task.number === (excerpt.task ?? focus?.task.number));
  const rows = tasks
    .toSorted((a, b) => isFirst(b) - isFirst(a))
    .map((task): Row => ({
      ...taskRow(task),
      send: (text, attachments) =>
        send(services, (id) => devam.call('run.continue', { id, task: task.number, text, attachments })),
    }));
  askForInstruction(services, excerpt, t`Send ${inertLine(placeOf(excerpt))} to a Task`, rows);
}

/** What a quick fix gave, else the selection in the editor, else the line of the cursor. */
async function selectedExcerpt({ devam }: Services, argument: unknown) {
  requireTrust();
  const editor = window.activeTextEditor;
  const excerpt =
    Excerpt.safeParse(argument).data ?? (editor && excerptOf(editor.document, editor.selection, []));
  if (!excerpt) throw new DevamError('bad-input', t`Select some lines in a file first.`);
  const task =
    excerpt.task === undefined ? undefined : await devam.call('task.summary', { task: excerpt.task });
  const root =
    task && (await devam.call('overview', {})).projects.find(({ id }) => id === task.project.id)?.root;
  const directory = requireFolder(root ?? excerpt.folder);
  return { excerpt, directory, project: task?.project.id ?? devam.projects.get(directory) };
}

function askForInstruction(services: Services, excerpt: Excerpt, title: string, rows: Row[]): void {
  const [problem] = excerpt.problems;
  const fix = problem && t`Fix: ${oneLine(problem)}`;
  const box = new MessageBox<Row>(services, {
    draft: problem ? 'problem' : 'selection',
    recipient: () => Promise.resolve({ directory: excerpt.folder ?? currentFolder() }),
    reopen: () => askForInstruction(services, excerpt, title, rows),
  });
  const placeholder = fix ?? t`What should the agent do with these lines?`;
  box.ask({ title, placeholder, rows, needsText: !fix }, (row) =>
    row.send(promptWith(fix && !box.text.trim() ? fix : box.text, excerpt), box.attachments),
  );
}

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
        fix(t`Fix in a new Devam task`, 'devam.newTaskFromSelection'),
        ...(overview.current?.focus ? [fix(t`Send to a Devam task`, 'devam.sendSelection')] : []),
      ];
    },
  };
  return [
    languages.registerCodeActionsProvider({ scheme: 'file' }, provider, {
      providedCodeActionKinds: [CodeActionKind.QuickFix],
    }),
  ];
}

/** Some lines of a file that the person points at, and what the editor finds wrong with them. */
const Excerpt = z.object({
  /** The workspace folder that holds the file, if one does. */
  folder: z.string().optional(),
  /** The task in whose diff the lines are, if they are in one. */
  task: Ordinal.optional(),
  /** Relative to that folder, so that it also names the file in a worktree. */
  path: z.string(),
  first: Ordinal,
  last: Ordinal,
  language: z.string(),
  code: z.string(),
  unsaved: z.boolean(),
  problems: z.array(z.string()),
});
type Excerpt = z.infer<typeof Excerpt>;

/** The agent can read the rest from the file. */
const codeLength = 8000;

function placeOf({ path, first, last }: Excerpt): string {
  return first === last ? `${path}:${first}` : `${path}:${first}-${last}`;
}

/** The person's words come first, since they become the task's title. What follows is for the agent, in English. */
export function promptWith(words: string, excerpt: Excerpt): string {
  const { language, code, unsaved, problems } = excerpt;
  const shown = cut(code, codeLength);
  const fence = '`'.repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return [
    words,
    `In ${placeOf(excerpt)}${unsaved ? ' (as it is in my editor, not saved yet)' : ''}:`,
    `${fence}${language}\n${shown}\n${fence}`,
    ...problems.map((problem) => `The editor reports: ${problem}`),
  ].join('\n\n');
}

/** Whole lines. A selection that ends at the start of a line does not take that line in. */
function excerptOf(document: TextDocument, { start, end }: Range, problems: Diagnostic[]): Excerpt {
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
