import type { Command } from 'commander';
import type { TaskSummary } from '../../../contract/summaries';
import { msg, type Phrase } from '../../../i18n/phrase';
import { DevamError } from '../../../model/errors';
import type { TaskStatus } from '../../../model/task';
import { visible } from '../../../model/text';
import { taskArgument, readWords } from '../arguments';
import { recordLines, taskLine } from '../format';
import { paint, type Shell } from '../shell';

const pageSize = 500;

const statusCommands: [name: string, status: TaskStatus, description: Phrase][] = [
  ['done', 'done', msg`mark a task done, and end its sessions`],
  ['archive', 'archived', msg`put a task away, and end its sessions`],
  ['reopen', 'open', msg`open a task again`],
];

export function addTaskCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const printTask = async (task: number) => {
    const summary = await shell.call('task.summary', { task });
    shell.print(summary, () => taskLine(summary, t));
  };

  program
    .command('list')
    .description(t`list this project's open tasks (outside a project, every project's)`)
    .option('--all', t`every task of every project, done and archived ones too`)
    .action(async ({ all }: { all?: boolean }) => {
      const here = all ? undefined : await shell.call('project.find', { folder: shell.io.cwd() });
      const tasks: TaskSummary[] = [];
      for (let offset = 0; offset === tasks.length; offset += pageSize) {
        tasks.push(
          ...(await shell.call('task.list', {
            project: here?.id,
            part: all ? 'all' : 'open',
            offset,
            limit: pageSize,
          })),
        );
      }
      const line = (task: TaskSummary) =>
        here ? taskLine(task, t) : `${taskLine(task, t)}  ${paint('dim', task.project.name)}`;
      shell.printList(tasks, line, t`No tasks. \`devam new PROMPT\` starts one.`);
      for (const { problem } of here ? [] : (await shell.call('overview', {})).projects) {
        if (problem) shell.warn(problem.message);
      }
    });

  program
    .command('show')
    .description(t`print a task's record`)
    .addArgument(taskArgument(t))
    .action(async (task: number) => {
      const record = await shell.call('task.show', { task, fresh: true });
      shell.print(record, () => recordLines(record, t));
    });

  program
    .command('brief')
    .description(t`print the brief that a new conversation would start from`)
    .addArgument(taskArgument(t))
    .action(async (task: number) => {
      const brief = await shell.call('task.brief', { task });
      shell.print({ task, brief }, () => visible(brief));
    });

  program
    .command('rename')
    .description(t`give a task another title`)
    .addArgument(taskArgument(t))
    .argument('<title...>')
    .action(async (task: number, words: string[]) => {
      await shell.call('task.rename', { task, title: await readWords(words, shell.io.stdin) });
      await printTask(task);
    });

  for (const [name, status, description] of statusCommands) {
    program
      .command(name)
      .description(t(description))
      .addArgument(taskArgument(t))
      .action(async (task: number) => {
        const { warnings } = await shell.call('task.status', { task, status });
        shell.warn(...warnings);
        await printTask(task);
      });
  }

  program
    .command('delete')
    .description(t`delete a task's record for good; the files that it changed stay`)
    .addArgument(taskArgument(t))
    .option('--yes', t`confirm it`)
    .action(async (task: number, { yes }: { yes?: boolean }) => {
      const { title } = await shell.call('task.summary', { task });
      if (!yes)
        throw new DevamError(
          'bad-input',
          t`Deleting #${task} ${title} cannot be undone. Add --yes to do it.`,
        );
      await shell.call('task.delete', { task });
      shell.print({ task }, () => visible(t`Deleted #${task} ${title}.`));
    });
}
