import { l10n, workspace, type Disposable } from 'vscode';
import type { Notice } from '../../contract/events';
import { oneLine } from '../../model/text';
import { announceApproval } from '../commands/approvals';
import type { Services } from '../services';
import { taskName } from '../ui/labels';
import { toast } from '../ui/notifications';
import { action } from '../ui/subject';

export function showNotices(services: Services): Disposable[] {
  return [
    services.devam.onEvent((event) => {
      if (event.type !== 'notice') return;
      const wanted = workspace.getConfiguration('devam').get<boolean>('notifications');
      if (wanted || event.notice.kind === 'told') services.errors.quietly(show(services, event.notice));
    }),
  ];
}

async function show({ devam }: Services, notice: Notice): Promise<void> {
  const { task, run, agentName } = notice;
  const name = taskName({ number: task, title: notice.title }, 50);
  const text = oneLine(notice.text, 300);
  const open = action(l10n.t('Open'), 'devam.showRun', { task, run });

  if (notice.approval) {
    const approval = (await devam.call('approval.list', {})).find(({ id }) => id === notice.approval);
    if (approval) announceApproval(approval);
    return;
  }
  switch (notice.kind) {
    case 'blocked':
      toast('warning', l10n.t('{0}: {1} waits for you. {2}', name, agentName, text), open);
      break;
    case 'failed':
      toast(
        'error',
        l10n.t('{0}: {1} failed. {2}', name, agentName, text),
        open,
        action(l10n.t('Hand Off'), 'devam.handOff', { task, run }),
        action(l10n.t('Retry'), 'devam.retry', { task, run }),
      );
      break;
    case 'finished':
      toast(
        'info',
        l10n.t('{0}: {1} finished. {2}', name, agentName, oneLine(text, 160)),
        open,
        action(l10n.t('Show Changes'), 'devam.showChanges', { task, run }),
      );
      break;
    case 'told':
      toast('info', `${name}: ${text}`, open);
      break;
  }
}
