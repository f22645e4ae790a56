import { Option, type Command } from 'commander';
import { ForgeVariables } from '../../../contract/operations/forge';
import { describePullRequest, type PullRequestSummary } from '../../../model/forge';
import { dotted, visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { taskArgument } from '../arguments';
import { exitCodes, paint, type Shell } from '../shell';

const variablesOf = (shell: Shell) => ForgeVariables.parse({ ...shell.io.env });

export function addForgeCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('pr')
    .description(t`commit and push the task's changes, and open or update its pull request on GitHub`)
    .addArgument(taskArgument(t))
    .option('--draft', t`open it as a draft`)
    .option('--base <branch>', t`the branch to merge into (default: the one that the task began on)`)
    .addOption(
      new Option('--status', t`only read its state, checks and comments`).conflicts(['draft', 'base']),
    )
    .action(
      async (task: number, { status, ...how }: { draft?: boolean; base?: string; status?: boolean }) => {
        if (status) return printStatus(shell, task);
        const { pullRequest, ...outcome } = await shell.call('pr.open', {
          id: newId(),
          task,
          ...how,
          variables: variablesOf(shell),
        });
        shell.warn(...outcome.warnings);
        shell.print({ task, ...pullRequest, ...outcome }, () => visible(outcome.summary));
      },
    );

  program
    .command('issues')
    .description(t`list the repository's open issues on GitHub, for \`devam new --issue\``)
    .action(async () => {
      shell.printList(
        await shell.call('issue.list', { directory: shell.io.cwd(), variables: variablesOf(shell) }),
        ({ number, title, author, labels, task }) =>
          `${paint('bold', String(number))}  ${visible(title)}  ${paint('dim', dotted(author, ...labels, task !== undefined && t`task #${task}`))}`,
        t`The repository has no open issues.`,
      );
    });
}

/** What `task.create` needs for a task from an issue. `text` is what the person adds. */
export function readIssue(shell: Shell, issue: string, text: string) {
  return shell.call('issue.read', { directory: shell.io.cwd(), issue, text, variables: variablesOf(shell) });
}

/** Has the owner read the task's pull request now, and warns if it could not. An agent gets what is on record. */
export async function refreshPullRequest(
  shell: Shell,
  task: number,
): Promise<PullRequestSummary | undefined> {
  const pullRequest = shell.io.env.DEVAM_RUN
    ? (await shell.call('task.summary', { task })).pullRequest
    : await shell.call('pr.refresh', { task, variables: variablesOf(shell) });
  if (pullRequest?.problem) shell.warn(shell.t`The pull request could not be read. ${pullRequest.problem}`);
  return pullRequest;
}

async function printStatus(shell: Shell, task: number): Promise<void> {
  const { t } = shell;
  const pullRequest = await refreshPullRequest(shell, task);
  const { runs, status } = await shell.call('task.summary', { task });
  const open = (await shell.call('findings.list', { task })).filter(
    ({ origin, state }) => origin && state === 'open',
  );
  const kept = runs.find(
    ({ worktree, worktreeRemoved }) => worktree?.branch === pullRequest?.branch && !worktreeRemoved,
  );
  shell.print({ task, ...pullRequest, findings: open.length }, () =>
    pullRequest
      ? [
          `${t(describePullRequest(pullRequest))}: ${pullRequest.url}`,
          ...(open.length > 0 && status === 'open'
            ? [t`Open findings: ${open.length}. \`devam findings ${task}\` lists them.`]
            : []),
          ...(kept && pullRequest.state === 'merged'
            ? [t`\`devam worktree remove ${task}\` removes its worktree.`]
            : []),
        ]
      : t`#${task} has no pull request. \`devam pr ${task}\` opens one.`,
  );
  if (pullRequest?.problem) shell.io.exitCode = exitCodes.failed;
}
