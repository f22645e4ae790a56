import type { Command } from 'commander';
import { describeCost, describeOptions, labels } from '../../../contract/labels';
import type { Attempt } from '../../../contract/operations/checks';
import { counted, type Text } from '../../../i18n/phrase';
import { dotted, oneLine, visible } from '../../../model/text';
import { runOption, taskArgument } from '../arguments';
import { checkLabels } from '../format';
import { exitCodes, paint, type Shell } from '../shell';

export function addCheckCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('check')
    .description(t`run the project's check (the setting devam.check) on a task's files now`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .action(async (task: number, { run }: { run?: number }) => {
      const check = await shell.call('check.run', { task, run });
      const verdict = check.passed
        ? paint('green', t(checkLabels.passed))
        : paint('red', t(checkLabels.failed));
      shell.print(check, () => [
        ...(check.output ? [visible(check.output)] : []),
        `${verdict}  ${paint('dim', oneLine(check.command))}`,
      ]);
      // With --json a failed command has its error on standard error, and this one has done what was asked.
      if (!check.passed && !shell.json) shell.io.exitCode = exitCodes.failed;
    });

  program
    .command('compare')
    .description(t`show a task's attempts side by side: checks, findings, size and cost`)
    .addArgument(taskArgument(t))
    .action(async (task: number) => {
      const attempts = await shell.call('task.compare', { task });
      const rows: [string, (attempt: Attempt) => Text | undefined][] = [
        ['', ({ run, current }) => dotted(t`Run ${run}`, current && t`current`)],
        [t`Agent`, ({ agentName, options = {} }) => dotted(agentName, t(describeOptions(options)))],
        [t`State`, ({ standing, turnCount }) => dotted(t(labels[standing]), t(counted(turnCount, 'turn')))],
        [t`Check`, ({ check }) => check && checkLabels[check.state]],
        [t`Findings`, ({ findings }) => String(findings)],
        [
          t`Size`,
          ({ fileCount, added, removed }) => `${t(counted(fileCount, 'file'))} +${added} −${removed}`,
        ],
        [t`Cost`, ({ usage }) => describeCost(usage)],
      ];
      const cells = rows.map(([name, cell]) => [
        name,
        ...attempts.map((each) => oneLine(t(cell(each) ?? '–'), 40)),
      ]);
      const widthOf = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
      shell.print(attempts, () =>
        attempts.length > 0
          ? cells.map((row) =>
              row
                .map((cell, column) => cell.padEnd(widthOf(column)))
                .join('   ')
                .trimEnd(),
            )
          : t`#${task} has not been worked on yet.`,
      );
    });
}
