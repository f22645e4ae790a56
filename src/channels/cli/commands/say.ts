import { Option, type Command } from 'commander';
import { msg } from '../../../i18n/phrase';
import { DevamError } from '../../../model/errors';
import { visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { paint, type Shell } from '../shell';

/** The commands that follow up on `devam say`: its Undo, and its steps that wait. */
export function addSayCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('unsay')
    .description(t`take back what the last \`devam say\` did`)
    .action(async () => {
      const result = await shell.call('words.undo', { id: newId() });
      const reverts = (result.offers ?? []).flatMap(({ intent }) =>
        intent.action === 'revert'
          ? t`\`devam revert ${intent.task} --run ${intent.run} --turn ${intent.turn}\` takes those changes back.`
          : [],
      );
      shell.print(result, () => [visible(result.summary), ...reverts]);
    });

  program
    .command('steps')
    .description(t`list the steps that wait for a turn to end well, or cancel or do one`)
    .addOption(new Option('--cancel <id>', t`cancel it`).conflicts('run'))
    .option('--run <id>', t`do it without waiting`)
    .action(async ({ cancel, run }: { cancel?: string; run?: string }) => {
      const pending = await shell.call('words.pending', {});
      const id = cancel ?? run;
      if (id === undefined)
        return shell.printList(
          pending,
          (step) => `${paint('dim', step.id)}  ${visible(step.label)}`,
          t`No step waits.`,
        );
      const task = pending.find((step) => step.id === id)?.task;
      if (!task) throw new DevamError('not-found', msg`That step no longer waits.`);
      const intent = { action: 'step', task, pending: id, run: run !== undefined } as const;
      const result = await shell.call('words.act', { id: newId(), intent });
      shell.print(result, () => visible(result.summary));
    });
}
