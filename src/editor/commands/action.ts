import { commands, l10n, window, type Command } from 'vscode';
import { inert } from '../text/inert';
import type { CommandId } from './command-table';
import type { Subject } from './subject';

/** One of Devam's commands, as a button, a lens or a row's click. */
export function action(title: string, command: CommandId, subject: Subject = {}): Command {
  return { title, command, arguments: [subject] };
}

export function perform({ command, arguments: given = [] }: Command): Thenable<unknown> {
  return commands.executeCommand(command, ...(given as unknown[]));
}

const toastLine = 50;

/** Shows a notification and does not wait for it: it may never be closed. */
export function toast(level: 'info' | 'warning' | 'error', text: string, ...actions: Command[]): void {
  const show = {
    info: 'showInformationMessage',
    warning: 'showWarningMessage',
    error: 'showErrorMessage',
  } as const;
  // Without a button the editor shows only as much as fits on one line.
  const buttons =
    actions.length === 0 && text.length > toastLine ? [{ title: l10n.t('OK'), command: '' }] : actions;
  void window[show[level]](inert(text), ...buttons).then((chosen) => chosen?.command && perform(chosen));
}

/** Long enough to read a line after looking back from the terminal. */
const flashMs = 8000;

/** Says in the status bar what came of a command, where a notification would be too much. */
export function flash(text: string): void {
  window.setStatusBarMessage(inert(text), flashMs);
}

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  return (await window.showWarningMessage(question, { modal: true, detail }, yes)) === yes;
}
