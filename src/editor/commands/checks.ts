import { ConfigurationTarget, ProgressLocation, Uri, window, workspace } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import { requireFolder, requireTrust } from '../connection/workspace';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { inertLine, t, taskName } from '../ui/labels';
import { answered, flash, nothingToDo, toast } from '../ui/notifications';
import { pick } from '../ui/rows';
import { action, workRun, type Subject } from '../ui/subject';
import { saveFirst } from './revert';
import { folderOf, targetOf } from './target';

/** Runs the project's check now. With none set, it offers one first. */
export async function runCheck(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const target = await targetOf(services, subject, ({ runs }: TaskSummary) => runs.length > 0);
  const run = workRun(target);
  const address = { task: target.task.number, run: run?.number };
  await requireCheck(services, requireFolder(folderOf(services, target.task.project.id)));
  if (run) await saveFirst(run.directory);
  const name = taskName(target.task, 40);
  const progress = { location: ProgressLocation.Window, title: t`Checking ${name}` };
  const { passed } = await window.withProgress(progress, () => services.devam.call('check.run', address));
  if (passed) flash(t`The check of ${name} passed.`);
  else toast('warning', t`The check of ${name} failed.`, action(t`Show Output`, 'devam.showCheck', address));
}

export async function showCheck(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, ({ check }) => check !== undefined);
  await openPage({ kind: 'check', task: target.task.number, run: workRun(target)?.number });
}

/** Unless the folder has a check, offers those that its manifests suggest. */
export async function requireCheck(services: Services, directory: string): Promise<void> {
  const { command, suggestions } = await services.devam.call('check.suggest', { directory });
  if (command) return;
  const title = t`Which command tests this project?`;
  const rows = [
    ...suggestions.map((suggested) => ({ suggested, label: inertLine(suggested, 200) })),
    { suggested: undefined, label: t`Another command…` },
  ];
  const placeHolder = t`It will run after each turn that changes files`;
  const chosen = suggestions.length > 0 ? (await pick(rows, { title, placeHolder })).suggested : undefined;
  await saveCommand(services, directory, 'check', chosen ?? (await askForCommand(title, placeHolder)));
}

export async function askForCommand(title: string, prompt: string): Promise<string> {
  const validateInput = (text: string) => (text.trim() ? undefined : t`Type a shell command.`);
  return (await answered(window.showInputBox({ title, prompt, validateInput, ignoreFocusOut: true }))).trim();
}

/** Writes a setting of the folder. The owner has it before this window's next request. */
export async function saveCommand(
  { devam }: Services,
  directory: string,
  key: 'check' | 'worktreeRun',
  command: string,
): Promise<void> {
  const folder = workspace.getWorkspaceFolder(Uri.file(directory));
  if (!folder) nothingToDo(t`Set ${`devam.${key}`} in a window that has ${directory} open.`);
  await workspace.getConfiguration('devam', folder).update(key, command, ConfigurationTarget.WorkspaceFolder);
  devam.registerAgain();
}
