import { Disposable, StatusBarAlignment, ThemeColor, window, workspace } from 'vscode';
import type { Overview } from '../../contract/summaries';
import { isBusy } from '../../model/session';
import { dotted } from '../../model/text';
import type { Services } from '../services';
import { gaugesText, optionsText, t, taskName } from '../ui/labels';
import { action, currentRun } from '../ui/subject';

interface Status {
  text: string;
  /** The same in words, for the tooltip and screen readers. */
  words: string;
  click: ReturnType<typeof action>;
  blocked: boolean;
}

export function showStatus({ devam, overview }: Services): Disposable[] {
  const item = window.createStatusBarItem('devam.status', StatusBarAlignment.Left);
  item.name = 'Devam';

  const update = () => {
    const { state } = devam;
    const status =
      state.kind === 'waiting' && workspace.isTrusted
        ? waiting(t(state.error.text))
        : overview.current && statusOf(overview.current);
    if (!status) {
      item.hide();
      return;
    }
    item.text = status.text;
    item.tooltip = status.words;
    item.accessibilityInformation = { label: `Devam: ${status.words}`, role: 'button' };
    item.command = status.click;
    item.backgroundColor = status.blocked ? new ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  };
  return [Disposable.from(item), overview.onChange(update)];
}

function waiting(words: string): Status {
  const text = `$(debug-disconnect) ${t`Devam is waiting`}`;
  return { text, words, click: action('', 'devam.showLog'), blocked: false };
}

function statusOf({ focus, live, needsYou }: Overview): Status | undefined {
  const working = live.flatMap(({ runs }) => runs).filter(({ standing }) => isBusy(standing)).length;
  const finished = needsYou.filter(({ need }) => need?.kind === 'unread' || need?.kind === 'findings').length;
  const stuck = needsYou.length - finished;
  const counts = [
    { count: working, icon: '$(sync~spin)', words: t`${working} working` },
    { count: stuck, icon: '$(warning)', words: t`${stuck} waiting or failed` },
    { count: finished, icon: '$(circle-filled)', words: t`${finished} finished` },
  ].filter(({ count }) => count > 0);
  const task = focus?.task.status === 'open' ? focus.task : undefined;
  const run = task && currentRun(task);
  if (!task && counts.length === 0) return undefined;

  return {
    text: dotted(
      task ? taskName(task, 30) : 'Devam',
      counts.map(({ icon, count }) => icon + String(count)).join(' '),
    ),
    words: dotted(
      task && taskName(task),
      ...counts.map(({ words }) => words),
      run && optionsText(run.options),
      run && gaugesText(run),
    ),
    click: action('', needsYou.length > 0 ? 'devam.showNext' : 'devam.continueTask'),
    blocked: needsYou.some(({ need }) => need?.kind === 'approval' || need?.kind === 'waiting'),
  };
}
