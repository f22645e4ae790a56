import { Option, type Command } from 'commander';
import type { OutputOf } from '../../../contract/devam';
import type { Scope } from '../../../contract/diff';
import { counted, joined, msg, type Text, type Translator } from '../../../i18n/phrase';
import { visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { ordinal, runOption, taskArgument } from '../arguments';
import { exitCodes, paint, type Shell } from '../shell';

interface Selection {
  run?: number;
  turn?: number;
  file?: string;
}

/** Paths printed after a revert. `--json` has them all. */
const mostListed = 50;

export function addChangeCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('diff')
    .description(t`print a run's changes as a patch that \`git apply\` takes`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .option('--turn <number>', t`only this turn of the run`, ordinal)
    .option('--file <path>', t`only this file or folder, as the diff names it`)
    .addOption(
      new Option(
        '--whole',
        t`the task's changes, whichever runs made them, less what was reverted`,
      ).conflicts(['run', 'turn']),
    )
    .action(async (task: number, { run, turn, file, whole }: Selection & { whole?: boolean }) => {
      const scope: Scope = whole
        ? { of: 'task' }
        : turn === undefined
          ? { of: 'run', run }
          : { of: 'turn', run, turn };
      const { diff, patch } = await shell.call('changes.patch', { task, scope, path: file });
      const bytes = Buffer.from(patch, 'base64');
      const marked = diff.files.filter(({ marks }) => marks.length > 0);
      shell.warn(...diff.notes);
      if (!whole && run === undefined && turn === undefined) await nameOtherRuns(shell, task, diff.run);
      for (const { path, marks } of marked)
        shell.warn(t`${path} may not be the agent's work alone: ${marks.join(', ')}.`);
      // A file or a pipe gets the exact bytes. A terminal must not be handed a file's escape sequences.
      if (shell.json || shell.io.stdout.isTTY)
        shell.print({ ...diff, patch: bytes.toString(), patchBase64: patch }, () =>
          patch ? coloured(bytes.toString()) : t`No files have changed.`,
        );
      else shell.io.stdout.write(bytes);
    });

  program
    .command('revert')
    .description(t`take back a run's changes, leaving later edits in place`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .option('--turn <number>', t`only this turn of the run`, ordinal)
    .option('--file <path>', t`only this file or folder, as the diff names it`)
    .addOption(
      new Option('--undo', t`undo the task's last revert or apply`).conflicts(['run', 'turn', 'file']),
    )
    .action(async (task: number, { run, turn, file, undo }: Selection & { undo?: boolean }) => {
      if (undo) return undoLatest(shell, task);
      const outcome = await shell.call('revert', { id: newId(), task, run, turn, path: file });
      shell.print({ task, ...outcome }, () => [
        ...pathLines(outcome.paths, t),
        t(joined([outcome.summary, undoHint(task, outcome)])),
      ]);
      if (outcome.left && outcome.paths.length === 0) shell.io.exitCode = exitCodes.failed;
    });

  const worktree = program
    .command('worktree')
    .description(t`apply, update, preview or remove a run's worktree`);
  worktree
    .command('apply')
    .description(t`bring its changes into the task's checkout`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .action(async (task: number, { run }: Selection) => {
      const outcome = await shell.call('worktree.apply', { id: newId(), task, run });
      shell.print({ task, ...outcome }, () => [
        ...outcome.conflicted.map((path) => paint('red', t`Conflict in ${path}`)),
        outcome.summary,
      ]);
    });
  worktree
    .command('update')
    .description(t`merge the newest of its base branch into it, and hand any conflicts to the agent`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .action(async (task: number, { run }: Selection) => {
      const outcome = await shell.call('worktree.update', { id: newId(), task, run });
      shell.warn(...outcome.warnings);
      shell.print({ task, ...outcome }, () => [
        ...outcome.conflicted.map((path) => paint('red', t`Conflict in ${path}`)),
        visible(outcome.summary),
      ]);
    });
  worktree
    .command('run')
    .description(t`start the project's run command in it, and print the link to its preview`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .option('--stop', t`stop it`)
    .action(async (task: number, { run, stop }: Selection & { stop?: boolean }) => {
      const outcome = stop
        ? await shell
            .call('preview.stop', { task, run })
            .then(() => ({ summary: t`The preview of #${task} is stopped.` }))
        : await shell.call('preview.start', { task, run });
      shell.print({ task, ...outcome }, () => outcome.summary);
    });
  worktree
    .command('remove')
    .description(t`remove it, keeping what is not merged on its branch`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .action(async (task: number, { run }: Selection) => {
      const outcome = await shell.call('worktree.remove', { task, run });
      shell.print({ task, ...outcome }, () => visible(outcome.summary));
    });
}

/** A bare `devam diff` is the current run's alone, which after a hand-off or a retry is not all that the task changed. */
async function nameOtherRuns(shell: Shell, task: number, shown: number): Promise<void> {
  const { t } = shell;
  const { runs } = await shell.call('task.summary', { task });
  const others = runs.filter(({ number, fileCount }) => number !== shown && fileCount > 0);
  if (others.length === 0) return;
  const counts = others.map(
    ({ number, fileCount }) => t`run ${number} changed ${counted(fileCount, 'file')}`,
  );
  shell.warn(
    t`This is run ${shown} alone, and ${counts.join(', ')}. \`devam diff ${task} --whole\` prints the task's changes.`,
  );
}

function pathLines(paths: string[], t: Translator): string[] {
  const rest = paths.length - mostListed;
  return [...paths.slice(0, mostListed).map(visible), ...(rest > 0 ? [t`and ${rest} more`] : [])];
}

/** Names the revert by its id, so that a call repeated after a takeover does not undo the one before it too. */
async function undoLatest(shell: Shell, task: number): Promise<void> {
  const { reverts } = await shell.call('task.show', { task });
  const latest = reverts.findLast(({ undoneAt }) => undoneAt === undefined);
  const outcome = await shell.call('revert.undo', { task, revert: latest?.id });
  shell.print({ task, ...outcome }, () => [...pathLines(outcome.paths, shell.t), outcome.summary]);
}

function undoHint(task: number, { revert, stillApplied }: OutputOf<'revert'>): Text | undefined {
  if (stillApplied)
    return msg`\`devam revert ${task} --undo\` undoes reverts and applies one at a time, the latest first.`;
  return revert && msg`\`devam revert ${task} --undo\` puts the reverted files back.`;
}

function coloured(patch: string): string[] {
  return patch
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => paint(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'reset', line));
}
