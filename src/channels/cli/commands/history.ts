import type { Command } from 'commander';
import type { ImportSummary, Watching } from '../../../contract/operations/history';
import { msg, type Phrase, type Translator } from '../../../i18n/phrase';
import { visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { currentProject, exitCodes, paint, type Shell } from '../shell';

const watchingLines: Record<Watching, Phrase> = {
  on: msg`Sessions started outside Devam appear by themselves. \`devam import --no-watch\` ends that.`,
  off: msg`Sessions started outside Devam are not watched.`,
  unasked: msg`\`devam import --watch\` makes sessions started outside Devam appear by themselves.`,
};

export function addHistoryCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('import')
    .description(t`read this project's past Claude Code and Codex sessions into archived tasks`)
    .option('--watch', t`from now on, also show sessions that are started outside Devam`)
    .option('--no-watch', t`stop showing them, and import nothing`)
    .action(async ({ watch }: { watch?: boolean }) => {
      const project = await currentProject(shell);
      if (watch === false) {
        await shell.call('history.watch', { project, on: false });
        return shell.print({ watching: 'off' }, () => t(watchingLines.off));
      }
      const summary = await importUntilInterrupted(shell, project);
      if (watch && !summary.cancelled) await shell.call('history.watch', { project, on: true });
      const watching = await shell.call('history.watching', { project });
      shell.print({ ...summary, watching }, () => [
        ...summaryLines(summary, t),
        paint('dim', t(watchingLines[watching])),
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

function summaryLines({ summary, imported, skipped }: ImportSummary, t: Translator): string[] {
  return [
    imported > 0 ? t`${summary} \`devam list --all\` shows them.` : summary,
    ...skipped.flatMap(({ text, files }) => [
      t`Skipped ${text}.`,
      ...files.map((file) => `  ${visible(file)}`),
    ]),
  ];
}
