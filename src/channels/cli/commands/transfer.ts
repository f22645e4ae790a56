import { InvalidArgumentError, Option, type Command } from 'commander';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { InputOf } from '../../../contract/devam';
import type { Period, Restored } from '../../../contract/operations/transfer';
import { DevamError } from '../../../model/errors';
import { plural, visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { taskArgument } from '../arguments';
import { currentProject, type Shell } from '../shell';
import { reportLines, taskUsage, taskUsageLines } from '../usage-table';

type What = InputOf<'export.file'>['what'];

interface Options extends Period {
  here?: boolean;
  output?: string;
}

export function addTransferCommands(program: Command, shell: Shell): void {
  const overPeriod = (name: string) =>
    program
      .command(name)
      .addArgument(taskArgument().argOptional())
      .addOption(new Option('--from <day>', 'the first day: YYYY-MM-DD, today or yesterday').argParser(day))
      .addOption(new Option('--to <day>', 'the last day').argParser(day))
      .option('--here', 'in this project only');

  overPeriod('usage')
    .description("show the tokens of a task's turns, or of a period across projects")
    .action(async (task: number | undefined, { from, to, here }: Options) => {
      if (task !== undefined && !from && !to) {
        const usage = taskUsage(await shell.call('task.show', { task }));
        return shell.print(usage, () => taskUsageLines(usage));
      }
      const project = here ? await currentProject(shell) : undefined;
      const report = await shell.call('usage.report', { from, to, task, project });
      shell.print(report, () => reportLines(report));
    });

  overPeriod('export')
    .description('print this project as JSON that `restore` takes, or a task or a period as Markdown')
    .option('-o, --output <file>', 'write it to a file')
    .action(async (task: number | undefined, options: Options) => {
      const what = await whatToExport(shell, task, options);
      if (options.output === undefined || options.output === '-') return printExport(shell, what);
      const file = shell.resolve(options.output);
      const written = await shell.call('export.file', { what, file });
      for (const warning of written.warnings) shell.warn(warning);
      shell.print({ file, ...written }, () =>
        visible(`Exported ${plural(written.tasks, 'task')} to ${file}.`),
      );
    });

  program
    .command('restore')
    .description("add an exported project's tasks to the project in a folder")
    .argument('<file>', 'what `devam export` wrote')
    .argument('[directory]', "the project's folder on this machine", '.')
    .action(async (file: string, directory: string) => {
      const restored = await shell.call('project.restore', {
        file: shell.resolve(file),
        folder: shell.resolve(directory),
      });
      for (const warning of restored.warnings) shell.warn(warning);
      shell.print(restored, () => restoredLines(restored).map(visible));
    });
}

async function whatToExport(
  shell: Shell,
  task: number | undefined,
  { from, to, here }: Options,
): Promise<What> {
  const format = shell.json ? 'json' : 'markdown';
  if (!from && !to)
    return task === undefined
      ? { of: 'project', project: await currentProject(shell) }
      : { of: 'task', task, format };
  if (task !== undefined) throw new DevamError('bad-input', 'Name a task or a period, not both.');
  return { of: 'period', from, to, format, project: here ? await currentProject(shell) : undefined };
}

/** Through a private file, which has no limit of size. An agent may name no file, and so gets what fits one answer. */
async function printExport(shell: Shell, what: What): Promise<void> {
  if (shell.io.env.DEVAM_RUN && what.of !== 'project') {
    shell.io.stdout.write(await shell.call('export.text', { what }));
    return;
  }
  const file = path.join(shell.installation.home.root, `export-${newId()}`);
  const { warnings } = await shell.call('export.file', { what, file });
  const handle = await fs.promises.open(file);
  // Removed while open, so that a reader that stops early leaves nothing behind.
  await fs.promises.rm(file);
  for (const warning of warnings) shell.warn(warning);
  for await (const bytes of handle.createReadStream()) {
    try {
      if (!shell.io.stdout.write(bytes as Buffer)) await once(shell.io.stdout, 'drain');
    } catch {
      // The command line's own listener has judged the error: a reader that has had enough is none.
      return;
    }
  }
}

function restoredLines({ project, added, present, renumbered }: Restored): string[] {
  const already = present > 0 ? ` It already had ${present} of the export's.` : '';
  return [
    `Restored ${plural(added, 'task')} into ${project.name}.${already}`,
    ...renumbered.map(({ from, to }) => `#${from} is now #${to}, as its number was taken.`),
    ...(project.trusted
      ? []
      : [`Nothing can start there until you run \`devam project add\` in ${project.root}.`]),
  ];
}

function day(text: string): string {
  const date = new Date();
  if (text === 'yesterday') date.setDate(date.getDate() - 1);
  if (text === 'today' || text === 'yesterday') return date.toLocaleDateString('sv-SE');
  if (z.iso.date().safeParse(text).success) return text;
  throw new InvalidArgumentError('It must be a day such as 2026-03-14, or today or yesterday.');
}
