import type { Command } from 'commander';
import type { OutputOf } from '../../../contract/devam';
import { plural, visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { taskArgument } from '../arguments';
import { findingLine, printSent } from '../format';
import type { Shell } from '../shell';

export function addReviewCommands(program: Command, shell: Shell): void {
  program
    .command('findings')
    .description("list a task's findings, send some to the author, or dismiss some")
    .addArgument(taskArgument())
    .option('--send [id...]', 'send these as one message; with no id, all that are open')
    .option('--dismiss <id...>', 'dismiss these')
    .action(async (task: number, { send, dismiss }: { send?: true | string[]; dismiss?: string[] }) => {
      if (dismiss) await shell.call('findings.mark', { task, findings: dismiss, state: 'dismissed' });
      const findings = await shell.call('findings.list', { task });
      if (send) {
        const chosen =
          send === true ? findings.filter(({ state }) => state === 'open').map(({ id }) => id) : send;
        return printSent(shell, await shell.call('findings.send', { id: newId(), task, findings: chosen }));
      }
      shell.print(findings, () =>
        findings.length > 0 ? findings.map(findingLine) : `#${task} has no findings.`,
      );
    });

  program
    .command('finish')
    .description("stage exactly the task's changes and print a commit message; you commit")
    .addArgument(taskArgument())
    .action(async (task: number) => {
      const outcome = await shell.call('task.finish', { task });
      for (const { path, because } of outcome.left) shell.warn(`Not staged: ${path} ${because}.`);
      for (const warning of outcome.warnings) shell.warn(warning);
      if (!shell.json) shell.warn(stagedLine(outcome));
      shell.print({ task, ...outcome }, () => visible(outcome.commitMessage));
    });

  program
    .command('describe')
    .description('print a pull-request description built from the record')
    .addArgument(taskArgument())
    .action(async (task: number) => {
      const { title, body } = await shell.call('task.describe', { task });
      shell.print({ task, title, body }, () => visible(`# ${title}\n\n${body}`));
    });
}

function stagedLine({ staged, alreadyStaged, directory }: OutputOf<'task.finish'>): string {
  const now = `Staged ${plural(staged.length, 'file')} in ${directory}.`;
  if (alreadyStaged.length === 0) return now;
  const already = `Already staged: ${plural(alreadyStaged.length, 'file')}`;
  return staged.length > 0 ? `${now} ${already}.` : `${already} in ${directory}.`;
}
