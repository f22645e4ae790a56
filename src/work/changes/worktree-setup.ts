import { joined, msg, type Text } from '../../i18n/phrase';
import { oneLine } from '../../model/text';
import { runCommand, type ShellCommand } from './shell-command';

/** Long enough for a cold install of a large project. A command that waits for input would otherwise never end. */
const timeoutMs = 15 * 60_000;
/** Installers print far faster than anyone reads. */
const reportEveryMs = 200;

const failures = {
  setUp: {
    unfinished: msg`The worktree's set-up command did not finish, and was ended.`,
    failed: (status: number) => msg`The worktree's set-up command failed with status ${status}.`,
  },
  tearDown: {
    unfinished: msg`The worktree's teardown command did not finish, and was ended.`,
    failed: (status: number) => msg`The worktree's teardown command failed with status ${status}.`,
  },
};

/** Runs the project's set-up or teardown command in a worktree, reporting its latest line. Resolves to why it failed, if it did. */
export async function runWorktreeCommand(
  kind: keyof typeof failures,
  { progress, ...request }: Omit<ShellCommand, 'onOutput'> & { progress: (text: Text) => void },
): Promise<Text | undefined> {
  progress(msg`Running ${oneLine(request.command)}`);
  let [lastLine, reportedAt] = ['', 0];
  const onOutput = (text: string) => {
    lastLine =
      oneLine(
        text
          .trimEnd()
          .split(/[\r\n]/)
          .at(-1) ?? '',
      ) || lastLine;
    if (Date.now() - reportedAt < reportEveryMs) return;
    reportedAt = Date.now();
    progress(lastLine);
  };
  const { status } = await runCommand({ ...request, timeoutMs, onOutput });
  const { unfinished, failed } = failures[kind];
  return status === 0 ? undefined : joined([status === null ? unfinished : failed(status), lastLine]);
}
