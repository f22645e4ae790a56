import { l10n, window, type QuickPickItem } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import { dotted } from '../../model/text';
import { toast } from '../commands/action';
import { coalesced } from '../connection/coalesced';
import type { Services } from '../services';
import { inertLine } from '../text/inert';
import { age, taskName } from '../text/wording';
import { taskIcon } from '../tree/icons';

interface Wanted {
  fits: (task: TaskSummary) => boolean;
  project?: string;
  title?: string;
  /** Said when no task fits. */
  none?: string;
}

const listedAtFirst = 200;

/** Lists the tasks at hand. Typing also asks the task finder, which reaches all the others. */
export async function pickTask(
  { devam, errors }: Services,
  { fits, project, title, none }: Wanted,
): Promise<TaskSummary | undefined> {
  // It only grows: the editor reports a choice by its position, even one made in the list before.
  const listed = new Map<number, TaskSummary>();
  const rowsWith = (tasks: TaskSummary[], found: TaskSummary[] = []) => {
    for (const task of tasks) {
      if (task.project.id === (project ?? task.project.id) && fits(task)) listed.set(task.number, task);
    }
    return [...listed.values()].map((task) => {
      return { ...taskRow(task), task, alwaysShow: found.some(({ number }) => number === task.number) };
    });
  };
  const list = (part: 'recent' | 'all') => devam.call('task.list', { project, part, limit: listedAtFirst });
  const [{ live }, recent, newest] = await Promise.all([
    devam.call('overview', {}),
    list('recent'),
    list('all'),
  ]);
  const items = rowsWith([...live, ...recent, ...newest]);
  if (items.length === 0) {
    toast('info', none ?? l10n.t('There is no task to do that with.'));
    return undefined;
  }

  const pick = window.createQuickPick<(typeof items)[number]>();
  Object.assign(pick, { title, placeholder: l10n.t('Which task?'), matchOnDescription: true, items });
  const find = coalesced(async () => {
    const words = pick.value;
    const found = words.trim() ? await devam.call('task.find', { words }) : [];
    if (words === pick.value) pick.items = rowsWith(found, found);
  });
  pick.onDidChangeValue(() => errors.quietly(find()));
  return new Promise<TaskSummary | undefined>((resolve) => {
    pick.onDidAccept(() => pick.selectedItems[0] && resolve(pick.selectedItems[0].task));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  }).finally(() => pick.dispose());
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
