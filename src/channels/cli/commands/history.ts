import type { Command } from 'commander';
import type { ImportSummary, Watching } from '../../../contract/operations/history';
import { visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { currentProject, exitCodes, paint, type Shell } from '../shell';

const watchingLines: Record<Watching, string> = {
  on: 'Sessions started outside Devam appear by themselves. `devam import --no-watch` ends that.',
  off: 'Sessions started outside Devam are not watched.',
  unasked: '`devam import --watch` makes sessions started outside Devam appear by themselves.',
};

export function addHistoryCommands(program: Command, shell: Shell): void {
  program
    .command('import')
    .description("read this project's past Claude Code and Codex sessions into archived tasks")
    .option('--watch', 'from now on, also show sessions that are started outside Devam')
    .option('--no-watch', 'stop showing them, and import nothing')
    .action(async ({ watch }: { watch?: boolean }) => {
      const project = await currentProject(shell);
      if (watch === false) {
        await shell.call('history.watch', { project, on: false });
        return shell.print({ watching: 'off' }, () => watchingLines.off);
      }
      const summary = await importUntilInterrupted(shell, project);
      if (watch && !summary.cancelled) await shell.call('history.watch', { project, on: true });
      const watching = await shell.call('history.watching', { project });
      shell.print({ ...summary, watching }, () => [
        ...summaryLines(summary),
        paint('dim', watchingLines[watching]),
      ]);
      if (summary.cancelled) shell.io.exitCode = exitCodes.failed;
    });
}

/** The owner does the work, and would go on if Ctrl-C only ended this process. */
async function importUntilInterrupted(shell: Shell, project: string): Promise<ImportSummary> {
  const id = newId();
  // An owner that cannot be reached fails the import too, which reports it.
  const cancel = () => void shell.call('history.cancel', { id }).catch(() => undefined);
  process.once('SIGINT', cancel);
  try {
    return await shell.call('history.import', { id, project });
  } finally {
    process.off('SIGINT', cancel);
  }
}

function summaryLines({ summary, imported, skipped }: ImportSummary): string[] {
  return [
    imported > 0 ? `${summary} \`devam list --all\` shows them.` : summary,
    ...skipped.flatMap(({ text, files }) => [
      `Skipped ${text}.`,
      ...files.map((file) => `  ${visible(file)}`),
    ]),
  ];
}
