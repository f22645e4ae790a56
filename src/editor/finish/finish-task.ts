import { commands, env, l10n } from 'vscode';
import { cut } from '../../model/text';
import { action, flash, toast } from '../commands/action';
import { targetOf, type Subject } from '../commands/subject';
import { requireTrust } from '../connection/link';
import type { Services } from '../services';
import { fileCount } from '../text/wording';
import { offerCommitMessage } from './source-control';

/** Stages the task's changes and drafts the message. The person commits. */
export async function finishTask(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const task = (await targetOf(services, subject, ({ runs }) => runs.length > 0))?.task.number;
  if (!task) return;
  const { directory, staged, left, commitMessage } = await services.devam.call('task.finish', { task });
  const markDone = action(l10n.t('Mark Done'), 'devam.markDone', { task });
  if (left.length > 0) {
    const reasons = left.map(({ path, because }) => `${path} ${because}`).join('; ');
    toast('warning', l10n.t('Not staged: {0}', cut(reasons, 400)));
  }
  if (staged.length === 0) {
    toast('info', l10n.t('#{0} has nothing to stage.', task), markDone);
    return;
  }

  const files = fileCount(staged.length);
  const outcome = await offerCommitMessage(directory, commitMessage);
  if (outcome !== 'filled') await env.clipboard.writeText(commitMessage);
  if (outcome !== 'not-open') await commands.executeCommand('workbench.view.scm');
  const said = {
    filled: l10n.t('Staged {0} of #{1}. Read the message, then commit.', files, task),
    occupied: l10n.t(
      'Staged {0} of #{1}. Your own message was kept, and the draft is on the clipboard.',
      files,
      task,
    ),
    'not-open': l10n.t(
      'Staged {0} of #{1} in {2}. The commit message is on the clipboard.',
      files,
      task,
      directory,
    ),
  };
  toast(
    'info',
    said[outcome],
    markDone,
    action(l10n.t('Copy PR Description'), 'devam.copyDescription', { task }),
  );
}

export async function copyDescription(services: Services, subject: Subject): Promise<void> {
  const task = (await targetOf(services, subject))?.task.number;
  if (!task) return;
  const { title, body } = await services.devam.call('task.describe', { task });
  await env.clipboard.writeText(`# ${title}\n\n${body}`);
  flash(l10n.t('Copied the pull request description of #{0}.', task));
}
