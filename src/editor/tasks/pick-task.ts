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
  const rowsOf = (tasks: TaskSummary[]) =>
    [...new Map(tasks.map((task) => [task.number, task])).values()]
      .filter((task) => task.project.id === (project ?? task.project.id) && fits(task))
      .map((task) => ({ ...taskRow(task), task, alwaysShow: true }));
  const list = (part: 'recent' | 'all') => devam.call('task.list', { project, part, limit: listedAtFirst });
  const [{ live }, recent, newest] = await Promise.all([
    devam.call('overview', {}),
    list('recent'),
    list('all'),
  ]);
  const atHand = rowsOf([...live, ...recent, ...newest]);
  if (atHand.length === 0) {
    toast('info', none ?? l10n.t('There is no task to do that with.'));
    return undefined;
  }

  const pick = window.createQuickPick<(typeof atHand)[number]>();
  const filtered = atHand.map((row) => ({ ...row, alwaysShow: false }));
  Object.assign(pick, {
    title,
    placeholder: l10n.t('Which task?'),
    matchOnDescription: true,
    items: filtered,
  });
  const find = coalesced(async () => {
    const words = pick.value;
    const found = words.trim() ? rowsOf(await devam.call('task.find', { words })) : [];
    const others = filtered.filter(({ task }) => !found.some((row) => row.task.number === task.number));
    if (words === pick.value) pick.items = [...found, ...others];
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
