import { Option, type Command } from 'commander';
import type { Scope } from '../../../contract/diff';
import { visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { ordinal, runOption, taskArgument } from '../arguments';
import { paint, type Shell } from '../shell';

interface Selection {
  run?: number;
  turn?: number;
}

export function addChangeCommands(program: Command, shell: Shell): void {
  program
    .command('diff')
    .description("print a run's changes as a patch that `git apply` takes")
    .addArgument(taskArgument())
    .addOption(runOption())
    .option('--turn <number>', 'only this turn of the run', ordinal)
    .addOption(
      new Option('--whole', 'all that the task changed, less what was reverted').conflicts(['run', 'turn']),
    )
    .action(async (task: number, { run, turn, whole }: Selection & { whole?: boolean }) => {
      const scope: Scope = whole
        ? { of: 'task' }
        : turn === undefined
          ? { of: 'run', run }
          : { of: 'turn', run, turn };
      const { diff, patch } = await shell.call('changes.patch', { task, scope });
      const bytes = Buffer.from(patch, 'base64');
      const marked = diff.files.filter(({ marks }) => marks.length > 0);
      for (const note of diff.notes) shell.warn(note);
      for (const { path, marks } of marked)
        shell.warn(`${path} may not be the agent's work alone: ${marks.join(', ')}.`);
      // A file or a pipe gets the exact bytes. A terminal must not be handed a file's escape sequences.
      if (shell.json || process.stdout.isTTY)
        shell.print({ ...diff, patch: bytes.toString(), patchBase64: patch }, () =>
          coloured(bytes.toString()),
        );
      else process.stdout.write(bytes);
    });

  program
    .command('revert')
    .description("take back a run's changes, leaving later edits in place")
    .addArgument(taskArgument())
    .addOption(runOption())
    .option('--turn <number>', 'only this turn of the run', ordinal)
    .option('--file <path>', 'only this file, as the diff names it')
    .addOption(
      new Option('--undo', "undo the task's last revert or apply").conflicts(['run', 'turn', 'file']),
    )
    .action(
      async (task: number, { run, turn, file, undo }: Selection & { file?: string; undo?: boolean }) => {
        const outcome = undo
          ? await shell.call('revert.undo', { task })
          : await shell.call('revert', { id: newId(), task, run, turn, path: file });
        const hint = outcome.revert && !undo ? ` \`devam revert ${task} --undo\` puts them back.` : '';
        shell.print({ task, ...outcome }, () => [...outcome.paths.map(visible), outcome.summary + hint]);
      },
    );

  const worktree = program.command('worktree').description("apply or remove a run's worktree");
  worktree
    .command('apply')
    .description("bring its changes into the task's checkout")
    .addArgument(taskArgument())
    .addOption(runOption())
    .action(async (task: number, { run }: Selection) => {
      const outcome = await shell.call('worktree.apply', { id: newId(), task, run });
      shell.print({ task, ...outcome }, () => [
        ...outcome.conflicted.map((path) => paint('red', `Conflict in ${path}`)),
        outcome.summary,
      ]);
    });
  worktree
    .command('remove')
    .description('remove it, keeping what is not merged on its branch')
    .addArgument(taskArgument())
    .addOption(runOption())
    .action(async (task: number, { run }: Selection) => {
      const outcome = await shell.call('worktree.remove', { task, run });
      shell.print({ task, ...outcome }, () => outcome.summary);
    });
}

function coloured(patch: string): string[] {
  const lines = patch === '' ? ['No files have changed.'] : patch.trimEnd().split(/\r?\n/);
  return lines.map((line) =>
    paint(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'reset', line),
  );
}
