import fs from 'node:fs';
import path from 'node:path';
import { commands, env, extensions, Uri } from 'vscode';
import { realPath } from '../../platform/paths';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { fileCount, firstFew, t } from '../ui/labels';
import { flash, nothingToDo, toast } from '../ui/notifications';
import { action, type Subject } from '../ui/subject';
import { revertOffers } from './revert';
import { targetOf } from './target';

/** Stages the task's changes and drafts the message. The person commits. */
export async function finishTask(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const task = (await targetOf(services, subject, ({ runs }) => runs.length > 0)).task.number;
  const { directory, staged, alreadyStaged, left, superseded, warnings, commitMessage } =
    await services.devam.call('task.finish', { task });
  const markDone = action(t`Mark Done`, 'devam.markDone', { task });
  const reasons = firstFew(
    left.map(({ path, because }) => `${path} ${because}`),
    3,
    200,
  );
  const cautions = [...warnings, ...(left.length > 0 ? [t`Not staged: ${reasons.join('; ')}`] : [])];
  if (cautions.length > 0) toast('warning', cautions.join(' '), ...revertOffers(task, superseded));
  if (staged.length + alreadyStaged.length === 0) nothingToDo(t`#${task} has nothing to stage.`, markDone);

  const done =
    staged.length > 0
      ? t`Staged ${fileCount(new Set([...staged, ...alreadyStaged]).size)} of #${task}.`
      : t`The changes of #${task} are already staged.`;
  const outcome = await offerCommitMessage(services, directory, commitMessage);
  if (outcome !== 'filled') await env.clipboard.writeText(commitMessage);
  if (outcome !== 'not-open') await commands.executeCommand('workbench.view.scm');
  const next = {
    filled: t`Read the message, then commit.`,
    occupied: t`Your own message was kept, and the draft is on the clipboard.`,
    'not-open': t`They are in ${directory}. The commit message is on the clipboard.`,
  };
  toast(
    'info',
    `${done} ${next[outcome]}`,
    markDone,
    action(t`Copy PR Description`, 'devam.copyDescription', { task }),
  );
}

export async function copyDescription(services: Services, subject: Subject): Promise<void> {
  const task = (await targetOf(services, subject)).task.number;
  const { title, body } = await services.devam.call('task.describe', { task });
  await env.clipboard.writeText(`# ${title}\n\n${body}`);
  flash(t`Copied the pull request description of #${task}.`);
}

/** As much of the built-in git extension's API as is used. */
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { getRepository(uri: Uri): Repository | null };
}

interface Repository {
  rootUri: Uri;
  inputBox: { value: string };
  status(): Promise<void>;
}

/** Puts `message` into the Source Control box of the repository of `directory`, but never over the person's own words. */
async function offerCommitMessage(
  { windowState }: Services,
  directory: string,
  message: string,
): Promise<'filled' | 'occupied' | 'not-open'> {
  const git = await extensions.getExtension<GitExtension>('vscode.git')?.activate();
  const repository = git?.enabled && git.getAPI(1).getRepository(Uri.file(directory));
  // The editor answers with any open repository above a folder, which for a worktree is not its own.
  if (!repository || realPath(repository.rootUri.fsPath) !== realPath(rootOf(directory))) return 'not-open';
  await repository.status();
  const { inputBox } = repository;
  const [root, drafts] = [repository.rootUri.fsPath, windowState.get('commitDrafts')];
  // A commit made in a terminal leaves the last draft in the box.
  const held = inputBox.value.trim();
  if (held && held !== message.trim() && held !== drafts[root]?.trim()) return 'occupied';
  inputBox.value = message;
  windowState.set('commitDrafts', { ...drafts, [root]: message });
  return 'filled';
}

function rootOf(directory: string): string {
  const parent = path.dirname(directory);
  return parent === directory || fs.existsSync(path.join(directory, '.git')) ? directory : rootOf(parent);
}
