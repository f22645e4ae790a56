import { l10n } from 'vscode';
import { flash } from '../commands/action';
import { showRun } from '../runs/steer';
import type { Services } from '../services';

/** Goes to the most pressing thing. Pressed again while that still waits, it goes on to the next. */
export async function showNext(services: Services): Promise<void> {
  const { needsYou } = await services.devam.call('overview', {});
  const here = services.terminals.watched?.task ?? services.taskPages.activeTask;
  const at = needsYou.findIndex(({ number }) => number === here);
  const task = needsYou[(at + 1) % needsYou.length];
  if (!task) {
    flash(l10n.t('Nothing needs you.'));
    return;
  }
  await showRun(services, { task: task.number, run: task.need?.run });
  services.tree.select(task.number);
}
