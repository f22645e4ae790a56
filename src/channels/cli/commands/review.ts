import type { Command } from 'commander';
import type { OutputOf } from '../../../contract/devam';
import { counted, msg, type Text } from '../../../i18n/phrase';
import { visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { taskArgument } from '../arguments';
import { findingLine, printSent } from '../format';
import type { Shell } from '../shell';
import { refreshPullRequest } from './forge';

export function addReviewCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('findings')
    .description(t`list a task's findings, send some to the author, or dismiss some`)
    .addArgument(taskArgument(t))
    .option('--send [id...]', t`send these as one message; with no id, all that are open`)
    .option('--dismiss <id...>', t`dismiss these`)
    .action(async (task: number, { send, dismiss }: { send?: true | string[]; dismiss?: string[] }) => {
      if (dismiss) await shell.call('findings.mark', { task, findings: dismiss, state: 'dismissed' });
      // What is sent is what the person has had the chance to read.
      if (!send && !dismiss) await refreshPullRequest(shell, task);
      const findings = await shell.call('findings.list', { task });
      if (send) {
        const chosen =
          send === true ? findings.filter(({ state }) => state === 'open').map(({ id }) => id) : send;
        return printSent(shell, await shell.call('findings.send', { id: newId(), task, findings: chosen }));
      }
      shell.printList(findings, findingLine, t`#${task} has no findings.`);
    });

  program
    .command('finish')
    .description(t`stage exactly the task's changes and print a commit message; you commit`)
    .addArgument(taskArgument(t))
    .action(async (task: number) => {
      const outcome = await shell.call('task.finish', { task });
      for (const { path, because } of outcome.left) shell.warn(t`Not staged: ${path} ${because}.`);
      shell.warn(...outcome.warnings);
      if (!shell.json) shell.warn(t(stagedLine(outcome)));
      shell.print({ task, ...outcome }, () => visible(outcome.commitMessage));
    });

  program
    .command('describe')
    .description(t`print a pull-request description built from the record`)
    .addArgument(taskArgument(t))
    .action(async (task: number) => {
      const { title, body } = await shell.call('task.describe', { task });
      shell.print({ task, title, body }, () => visible(`# ${title}\n\n${body}`));
    });
}

function stagedLine({ staged, alreadyStaged, directory }: OutputOf<'task.finish'>): Text {
  const [now, already] = [counted(staged.length, 'file'), counted(alreadyStaged.length, 'file')];
  if (alreadyStaged.length === 0) return msg`Staged ${now} in ${directory}.`;
  return staged.length > 0
    ? msg`Staged ${now} in ${directory}. Already staged: ${already}.`
    : msg`Already staged: ${already} in ${directory}.`;
}
