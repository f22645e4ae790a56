import { l10n, window, type QuickPickItem } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import { toast } from '../commands/action';
import type { Link } from '../connection/link';
import { inertLine } from '../text/inert';
import { age, dotted, taskName } from '../text/wording';
import { taskIcon } from '../tree/icons';

export async function pickTask(
  devam: Link,
  fits: (task: TaskSummary) => boolean,
): Promise<TaskSummary | undefined> {
  const tasks = (await devam.call('task.list', { part: 'all', limit: 500 })).filter(fits);
  if (tasks.length === 0) {
    toast('info', l10n.t('There is no task to do that with.'));
    return undefined;
  }
  const rows = tasks.map((task) => ({ ...taskRow(task), task }));
  return (await window.showQuickPick(rows, { placeHolder: l10n.t('Which task?'), matchOnDescription: true }))
    ?.task;
}

export function taskRow(task: TaskSummary): QuickPickItem {
  return {
    label: taskName(task),
    iconPath: taskIcon(task),
    description: dotted(
      task.need && inertLine(task.need.text),
      inertLine(task.project.name),
      age(task.touchedAt),
    ),
  };
}
