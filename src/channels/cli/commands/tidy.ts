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
  const report = (done: Tidying) =>
    shell.print(done, () => `${visible(done.summary)} ${paint('dim', '`devam undo` takes it back.')}`);

  program
    .command('move')
    .description('move a run, with its reviews, to another task of the project')
    .addArgument(taskArgument())
    .addArgument(numberArgument('<to>', 'the task that gets the run'))
    .addOption(runOption())
    .action(async (task: number, to: number, { run }: { run?: number }) => {
      report(await shell.call('tidy.move', { id: newId(), task, run, to }));
    });

  program
    .command('split')
    .description('make a new task of the turns from one on; the conversation goes with them')
    .addArgument(taskArgument())
    .addArgument(numberArgument('<turn>', 'the first turn of the new task'))
    .addOption(runOption())
    .option('--title <title>', "the new task's title (default: from that turn's prompt)")
    .action(async (task: number, turn: number, { run, title }: { run?: number; title?: string }) => {
      report(await shell.call('tidy.split', { id: newId(), task, run, turn, title }));
    });

  program
    .command('merge')
    .description('move all of a task into another')
    .addArgument(taskArgument())
    .addArgument(numberArgument('<into>', 'the task that stays'))
    .action(async (task: number, into: number) => {
      report(await shell.call('tidy.merge', { id: newId(), task, into }));
    });

  program
    .command('undo')
    .description('undo the last move, split or merge')
    .addArgument(numberArgument('[task]', 'the last one that involved this task'))
    .option('--list', 'only list what can be undone, latest first')
    .action(async (task: number | undefined, { list }: { list?: boolean }) => {
      const all = await shell.call('tidy.list', { task });
      const nothing = `There is no move, split or merge${task ? ` of #${task}` : ''} to undo.`;
      const line = ({ at, summary }: Tidying) =>
        `${paint('dim', new Date(at).toLocaleString())}  ${visible(summary)}`;
      if (list) return shell.print(all, () => (all.length > 0 ? all.map(line) : nothing));
      if (!all[0]) throw new DevamError('not-found', nothing);
      const undone = await shell.call('tidy.undo', { id: all[0].id });
      shell.print(undone, () => visible(undone.summary));
    });
}
