import {
  CancellationError,
  Disposable,
  ProgressLocation,
  StatusBarAlignment,
  window,
  type Command,
  type LogOutputChannel,
} from 'vscode';
import { DevamError, messageOf, textOf, type ErrorCode } from '../../model/errors';
import { cut } from '../../model/text';
import { inert, t } from './labels';
import { action, perform } from './subject';

const toastLine = 50;

/** Shows a notification and does not wait for it: it may never be closed. */
export function toast(level: 'info' | 'warning' | 'error', text: string, ...actions: Command[]): void {
  const show = {
    info: 'showInformationMessage',
    warning: 'showWarningMessage',
    error: 'showErrorMessage',
  } as const;
  // Without a button the editor shows only as much as fits on one line.
  const buttons = actions.length === 0 && text.length > toastLine ? [{ title: t`OK`, command: '' }] : actions;
  void window[show[level]](inert(text), ...buttons).then((chosen) => chosen?.command && perform(chosen));
}

/**
 * A notification that is taken down when `withdrawn` settles. The editor lets an extension close only a progress
 * notification, and that has no buttons of ours, so the actions are links.
 */
export function toastUntil(withdrawn: Promise<void>, text: string, ...actions: Command[]): Thenable<void> {
  // Its one button unfolds it to show the whole text. A string relabels "Cancel", which would read as an answer.
  const cancellable = t`Later` as unknown as boolean;
  const options = { location: ProgressLocation.Notification, cancellable, title: withLinks(text, actions) };
  return window.withProgress(options, (progress, dismissed) => {
    // A full bar stands still.
    progress.report({ increment: 100 });
    return Promise.race([
      withdrawn,
      new Promise<void>((resolve) => dismissed.onCancellationRequested(() => resolve())),
    ]);
  });
}

export function withLinks(text: string, actions: Command[]): string {
  const links = actions.map(
    ({ title, command, arguments: given }) =>
      `[${title.replace(/[[\]]/g, '')}](command:${command}?${encodeURIComponent(JSON.stringify(given))})`,
  );
  // A bracket that is never closed would become the start of the first link.
  return `${inert(text).replace(/\[(?![^\]]*\])/g, '［')} — ${links.join(' · ')}`;
}

/** Long enough to read a line after looking back from the terminal, and to reach for Undo. */
const flashMs = 12_000;

/** What fits beside the other items of a laptop's status bar. The tooltip has the rest. */
const flashLength = 48;

let flashed: Disposable | undefined;

/** Says in the status bar what came of a command, where a notification would be too much. */
export function flash(text: string, ...actions: Command[]): void {
  const show = (label: string, command?: Command) => {
    const item = window.createStatusBarItem(StatusBarAlignment.Left, -1);
    Object.assign(item, { name: 'Devam', text: label, tooltip: inert(text), command }).show();
    return item;
  };
  clearFlash();
  const timer = setTimeout(clearFlash, flashMs);
  flashed = Disposable.from(
    { dispose: () => clearTimeout(timer) },
    show(inert(cut(text, flashLength))),
    ...actions.map((command) => show(`$(discard) ${command.title}`, command)),
  );
}

export function clearFlash(): void {
  flashed?.dispose();
}

/** The answer to a question. If the person closes it instead, the command ends quietly and its draft is kept. */
export async function answered<T>(question: PromiseLike<T | undefined>): Promise<T> {
  const answer = await question;
  if (answer === undefined) throw new CancellationError();
  return answer;
}

/** Ends the command quietly, unless the person says `yes`. */
export async function confirm(question: string, detail: string, yes: string): Promise<void> {
  await answered(window.showWarningMessage(question, { modal: true, detail }, yes));
}

/** Ends the command with a remark. Nothing has gone wrong. */
export function nothingToDo(why: string, ...actions: Command[]): never {
  toast('info', why, ...actions);
  throw new CancellationError();
}

export interface ErrorReporter {
  /** A short notification with the next step. The detail goes to the log. */
  show: (error: unknown) => void;
  /** For work that nobody asked for: its failure is only logged. */
  quietly(work: PromiseLike<unknown>): void;
}

const toastLength = 500;

export function errorReporter(log: LogOutputChannel): ErrorReporter {
  const codeOf = (error: unknown) => (error instanceof DevamError ? error.code : 'internal');
  const record = (error: unknown) => {
    const code = codeOf(error);
    // These messages may quote a prompt or an agent's last words, which a log never holds.
    if (['bad-input', 'launch-failed', 'not-found', 'conflict'].includes(code)) log.warn(`Failed: ${code}`);
    else log.error(code, error instanceof Error && code === 'internal' ? error : messageOf(error));
  };
  return {
    show(error) {
      if (error instanceof CancellationError) return;
      record(error);
      toast('error', cut(t(textOf(error)), toastLength), ...nextSteps(codeOf(error)));
    },
    quietly: (work) => void work.then(undefined, record),
  };
}

function nextSteps(code: ErrorCode): Command[] {
  switch (code) {
    case 'untrusted':
      return [{ title: t`Manage Workspace Trust`, command: 'workbench.trust.manage' }];
    case 'agent-missing':
    case 'launch-failed':
      return [{ title: t`Open Settings`, command: 'workbench.action.openSettings', arguments: ['devam.'] }];
    case 'directory-missing':
      return [action(t`Relink Project`, 'devam.relinkProject')];
    case 'store-damaged':
    case 'store-missing':
      return [action(t`Recover Store`, 'devam.recoverStore')];
    case 'version':
      return [{ title: t`Reload Window`, command: 'workbench.action.reloadWindow' }];
    case 'git':
    case 'internal':
    case 'no-owner':
    case 'store-write':
    case 'unreachable':
      return [action(t`Show Log`, 'devam.showLog')];
    default:
      return [];
  }
}
