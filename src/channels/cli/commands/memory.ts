import { Option, type Command } from 'commander';
import type { MemoryLine } from '../../../contract/operations/memory';
import type { Translator } from '../../../i18n/phrase';
import { oneLine, visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { ordinal, taskArgument, readWords } from '../arguments';
import { currentProject, paint, type Shell } from '../shell';

interface Options {
  task?: number;
  project?: boolean;
}

export function addMemoryCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const scopeOf = async ({ task, project }: Options) =>
    project ? { project: await currentProject(shell) } : { task };

  program
    .command('remember')
    .description(t`keep something that every agent of the task is told; it starts no turn`)
    .argument('<words...>', t`what to remember, or - to read standard input`)
    .addOption(new Option('--task <number>', t`the task (default: the one in focus)`).argParser(ordinal))
    .addOption(new Option('--project', t`for every task of this project`).conflicts('task'))
    .action(async (words: string[], options: Options) => {
      const text = await readWords(words, shell.io.stdin);
      const { line, task, summary } = await shell.call('memory.remember', {
        id: newId(),
        text,
        ...(await scopeOf(options)),
      });
      shell.print({ ...line, task }, () => `${visible(summary)} ${paint('dim', line.id)}`);
    });

  program
    .command('memory')
    .description(t`list what a task and its project remember`)
    .addArgument(taskArgument(t).argOptional())
    .option('--project', t`only this project's lines`)
    .action(async (task: number | undefined, options: Options) => {
      const focus = task ?? (await shell.call('overview', {})).focus?.task.number;
      const scope = await scopeOf({ task: focus, project: options.project ?? focus === undefined });
      const { lines, offers } = await shell.call('memory.read', scope);
      shell.printList(lines, describeLine, t`Nothing is remembered yet.`);
      for (const { text, tasks } of offers) {
        const told = tasks.map((number) => `#${number}`).join(', ');
        if (!shell.json)
          shell.warn(t`From ${told}: "${text}". \`devam remember --project\` keeps it for the project.`);
      }
    });

  program
    .command('forget')
    .description(t`leave a line of memory out of every later brief`)
    .argument('<id>', t`the id that \`devam memory\` shows`)
    .option('--undo', t`bring it back`)
    .action(async (line: string, { undo = false }: { undo?: boolean }) => {
      await shell.call('memory.amend', { line, forgotten: !undo });
      shell.print({ id: line, forgotten: !undo }, () => (undo ? t`It is remembered again.` : t`Forgotten.`));
    });
}

function describeLine(
  { id, scope, kind, text, about, agent, run, turn, pinned }: MemoryLine,
  t: Translator,
): string[] {
  const labels = [
    id,
    scope === 'project' ? scope : kind,
    agent,
    run && turn && `${run}.${turn}`,
    pinned && t`pinned`,
  ];
  return [
    paint('dim', labels.filter(Boolean).join('  ')),
    ...(about ? [paint('dim', `  ${oneLine(about, 300)}`)] : []),
    visible(text).replace(/^/gm, '  '),
  ];
}
