import { Option, type Command } from 'commander';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { InputOf } from '../../../contract/devam';
import type { Period, Restored } from '../../../contract/operations/transfer';
import { counted, msg, type Translator } from '../../../i18n/phrase';
import { DevamError } from '../../../model/errors';
import { visible } from '../../../model/text';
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
  const { t } = shell;
  const overPeriod = (name: string) =>
    program
      .command(name)
      .addArgument(taskArgument(t).argOptional())
      .addOption(new Option('--from <day>', t`the first day: YYYY-MM-DD, today or yesterday`).argParser(day))
      .addOption(new Option('--to <day>', t`the last day`).argParser(day))
      .option('--here', t`in this project only`);

  overPeriod('usage')
    .description(t`show the tokens of a task's turns, or of a period across projects`)
    .action(async (task: number | undefined, { from, to, here }: Options) => {
      if (task !== undefined && !from && !to) {
        const usage = taskUsage(await shell.call('task.show', { task }));
        return shell.print(usage, () => taskUsageLines(usage, t));
      }
      const project = here ? await currentProject(shell) : undefined;
      const report = await shell.call('usage.report', { from, to, task, project });
      shell.print(report, () => reportLines(report, t));
    });

  overPeriod('export')
    .description(t`print this project as JSON that \`restore\` takes, or a task or a period as Markdown`)
    .option('-o, --output <file>', t`write it to a file`)
    .action(async (task: number | undefined, options: Options) => {
      const what = await whatToExport(shell, task, options);
      if (options.output === undefined || options.output === '-') return printExport(shell, what);
      const file = shell.resolve(options.output);
      const written = await shell.call('export.file', { what, file });
      shell.warn(...written.warnings);
      shell.print({ file, ...written }, () =>
        visible(t`Exported ${counted(written.tasks, 'task')} to ${file}.`),
      );
    });

  program
    .command('restore')
    .description(t`add an exported project's tasks to the project in a folder`)
    .argument('<file>', t`what \`devam export\` wrote`)
    .argument('[directory]', t`the project's folder on this machine (default: this one)`)
    .action(async (file: string, directory: string | undefined) => {
      const restored = await shell.call('project.restore', {
        file: shell.resolve(file),
        folder: shell.resolve(directory),
      });
      shell.warn(...restored.warnings);
      shell.print(restored, () => restoredLines(restored, t).map(visible));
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
  if (task !== undefined) throw new DevamError('bad-input', msg`Name a task or a period, not both.`);
  return { of: 'period', from, to, format, project: here ? await currentProject(shell) : undefined };
}

/** Goes through a private file, which has no size limit. An agent may not export to a file, so it gets what fits in one answer. */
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
  shell.warn(...warnings);
  for await (const bytes of handle.createReadStream()) {
    try {
      if (!shell.io.stdout.write(bytes as Buffer)) await once(shell.io.stdout, 'drain');
    } catch {
      // `runCommandLine` reports errors on standard output.
      return;
    }
  }
}

function restoredLines({ project, added, present, renumbered }: Restored, t: Translator): string[] {
  const already = present > 0 ? ` ${t`It already had ${present} of the export's.`}` : '';
  return [
    t`Restored ${counted(added, 'task')} into ${project.name}.` + already,
    ...renumbered.map(({ from, to }) => t`#${from} is now #${to}, as its number was taken.`),
    ...(project.trusted
      ? []
      : [t`Nothing can start there until you run \`devam project add\` in ${project.root}.`]),
  ];
}

function day(text: string): string {
  const date = new Date();
  if (text === 'yesterday') date.setDate(date.getDate() - 1);
  if (text === 'today' || text === 'yesterday') return date.toLocaleDateString('sv-SE');
  if (z.iso.date().safeParse(text).success) return text;
  throw new DevamError('bad-input', msg`'${text}' must be a day such as 2026-03-14, or today or yesterday.`);
}
