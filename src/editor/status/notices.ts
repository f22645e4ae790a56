import { workspace, type Command, type Disposable } from 'vscode';
import type { Notice } from '../../contract/events';
import type { RunSummary } from '../../contract/summaries';
import { oneLine } from '../../model/text';
import { announceApproval } from '../commands/approvals';
import type { Services } from '../services';
import { t, taskName } from '../ui/labels';
import { toast } from '../ui/notifications';
import { action, currentRun, hasWorktree, type CommandId } from '../ui/subject';

export function showNotices(services: Services): Disposable[] {
  const { devam, errors } = services;
  const wanted = () => workspace.getConfiguration('devam').get<boolean>('notifications');
  // The owner tells of each approval once, so a window that has just loaded looks for those that still wait.
  const firstConnection = devam.onState(({ kind }) => {
    if (kind !== 'connected' || !workspace.isTrusted) return;
    firstConnection.dispose();
    if (wanted()) errors.quietly(announcePending(services));
  });
  return [
    firstConnection,
    devam.onEvent((event) => {
      if (event.type !== 'notice') return;
      // What is told of a run, such as a lost conversation, shows nowhere else.
      const { kind, run } = event.notice;
      if (wanted() || (kind === 'told' && run !== undefined)) errors.quietly(show(services, event.notice));
    }),
  ];
}

/** Every approval that waits, or `only` one if it still does. */
async function announcePending(services: Services, only?: string): Promise<void> {
  for (const approval of await services.devam.call('approval.list', {})) {
    if (approval.id === (only ?? approval.id)) announceApproval(services, approval);
  }
}

async function show(services: Services, notice: Notice): Promise<void> {
  const { task, run, agentName } = notice;
  const name = taskName({ number: task, title: notice.title }, 50);
  const text = oneLine(notice.text, 300);
  const open = action(t`Open`, 'devam.showRun', { task, run });

  if (notice.approval) return announcePending(services, notice.approval);
  switch (notice.kind) {
    case 'blocked':
      toast('warning', t`${name}: ${agentName} waits for you. ${text}`, open);
      break;
    case 'failed': {
      const failed = (await services.devam.call('task.summary', { task })).runs.find(
        ({ number }) => number === run,
      );
      // The agent did its turn, and it is the check that failed.
      if (
        failed?.check?.passed === false &&
        !['failed', 'interrupted'].includes(failed.standing) &&
        failed.queued === 0
      )
        toast('warning', `${name}: ${text}`, action(t`Show Output`, 'devam.showCheck', { task, run }), open);
      else
        toast(
          'error',
          t`${name}: ${agentName} failed. ${text}`,
          ...(await waysOn(services, task, failed, open)),
        );
      break;
    }
    case 'finished':
      toast(
        'info',
        t`${name}: ${agentName} finished. ${oneLine(notice.text, 120)}`,
        open,
        ...(await changesOffer(services, notice)),
      );
      break;
    case 'told':
      toast('info', `${name}: ${text}`, ...(await pullRequestOffers(services, notice)), open);
      break;
  }
}

/** The task's changes, or the run's own if it is a rival. No button when there are none. */
async function changesOffer({ devam }: Services, { task, run }: Notice): Promise<Command[]> {
  const summary = await devam.call('task.summary', { task });
  const finished = summary.runs.find(({ number }) => number === run);
  const isRival = finished?.directory !== currentRun(summary)?.directory;
  const changed = isRival ? finished?.fileCount : summary.changes?.fileCount;
  return changed ? [action(t`Show Changes`, 'devam.showChanges', isRival ? { task, run } : { task })] : [];
}

/** The buttons for a failure, the likeliest first. At a usage limit, one click gives the work to another agent. */
async function waysOn(
  { devam }: Services,
  task: number,
  failed: RunSummary | undefined,
  open: Command,
): Promise<Command[]> {
  const offer = (title: string, command: CommandId, agent?: string) =>
    action(title, command, { task, run: failed?.number, agent });
  if (failed?.logIn) return [offer(t`Log In`, 'devam.logIn'), offer(t`Hand Off`, 'devam.handOff')];
  if (!failed?.resumesAt) return [open, offer(t`Hand Off`, 'devam.handOff'), offer(t`Retry`, 'devam.retry')];
  const other = (await devam.call('agent.list', { directory: failed.directory })).find(
    ({ id, problem, takesMessages }) => id !== failed.agent && !problem && takesMessages === 'signals',
  );
  return [offer(other ? t`Hand Off to ${other.name}` : t`Hand Off`, 'devam.handOff', other?.id), open];
}

/** What follows from news of a pull request: its worktree can go once it is merged, and its findings can be sent. */
async function pullRequestOffers({ devam }: Services, { task }: Notice): Promise<Command[]> {
  const { pullRequest, runs, need } = await devam.call('task.summary', { task });
  if (pullRequest?.state === 'merged' && runs.some(hasWorktree))
    return [action(t`Remove Worktree`, 'devam.removeWorktree', { task })];
  return pullRequest && need?.kind === 'findings'
    ? [action(t`Send Findings`, 'devam.sendFindings', { task })]
    : [];
}
