import { Argument, type Command } from 'commander';
import type { Tidying } from '../../../contract/operations/tidy';
import { DevamError } from '../../../model/errors';
import { visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { ordinal, runOption, taskArgument } from '../arguments';
import { paint, type Shell } from '../shell';

const numberArgument = (name: string, description: string) =>
  new Argument(name, description).argParser(ordinal);

export function addTidyCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const report = (done: Tidying) =>
    shell.print(done, () => `${visible(done.summary)} ${paint('dim', t`\`devam undo\` takes it back.`)}`);

  program
    .command('move')
    .description(t`move a run, with its reviews, to another task of the project`)
    .addArgument(taskArgument(t))
    .addArgument(numberArgument('<to>', t`the task that gets the run`))
    .addOption(runOption(t))
    .action(async (task: number, to: number, { run }: { run?: number }) => {
      report(await shell.call('tidy.move', { id: newId(), task, run, to }));
    });

  program
    .command('split')
    .description(t`make a new task of the turns from one on; the conversation goes with them`)
    .addArgument(taskArgument(t))
    .addArgument(numberArgument('<turn>', t`the first turn of the new task`))
    .addOption(runOption(t))
    .option('--title <title>', t`the new task's title (default: from that turn's prompt)`)
    .action(async (task: number, turn: number, { run, title }: { run?: number; title?: string }) => {
      report(await shell.call('tidy.split', { id: newId(), task, run, turn, title }));
    });

  program
    .command('merge')
    .description(t`move all of a task into another`)
    .addArgument(taskArgument(t))
    .addArgument(numberArgument('<into>', t`the task that stays`))
    .action(async (task: number, into: number) => {
      report(await shell.call('tidy.merge', { id: newId(), task, into }));
    });

  program
    .command('undo')
    .description(t`undo the last move, split or merge`)
    .addArgument(numberArgument('[task]', t`the last one that involved this task`))
    .option('--list', t`only list what can be undone, latest first`)
    .action(async (task: number | undefined, { list }: { list?: boolean }) => {
      const all = await shell.call('tidy.list', { task });
      const nothing = task
        ? t`There is no move, split or merge of #${task} to undo.`
        : t`There is no move, split or merge to undo.`;
      const line = ({ at, summary }: Tidying) =>
        `${paint('dim', new Date(at).toLocaleString())}  ${visible(summary)}`;
      if (list) return shell.printList(all, line, nothing);
      if (!all[0]) throw new DevamError('not-found', nothing);
      const undone = await shell.call('tidy.undo', { id: all[0].id });
      shell.print(undone, () => visible(undone.summary));
    });
}
