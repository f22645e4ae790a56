import { l10n, ThemeIcon } from 'vscode';
import { targetOf, type Subject, type Target } from '../commands/subject';
import { coalesced } from '../connection/coalesced';
import type { Services } from '../services';
import { taskName } from '../text/wording';
import { act } from './act';
import { DraftBox } from './draft-box';
import { readingOf, type Reading, type Row } from './reading';

/** Words go where the router reads them to go. Browsing the tree has no say in it. */
export function continueTask(services: Services): void {
  askForWords(services, undefined);
}

/** The same box, with one task in place of the focus. */
export async function writeTo(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (target) askForWords(services, target);
}

function askForWords(services: Services, target: Target | undefined): void {
  const box = new DraftBox<Row>(services, target ? `task ${target.task.number}` : 'continue');
  const title = target ? l10n.t('Continue {0}', taskName(target.task, 60)) : l10n.t('Continue Task');
  const write = { iconPath: new ThemeIcon('comment'), tooltip: l10n.t('Write to This Task') };
  let shown: Reading | undefined;

  const refresh = coalesced(async () => {
    if (shown?.text === box.text) return;
    const reading = await readingOf(services, box.text, target);
    if (reading.text !== box.text) {
      refreshSoon();
      return;
    }
    shown = reading;
    box.head(reading.question ?? title);
    box.list(reading.rows.map((row) => (row.task && !target ? { ...row, buttons: [write] } : row)));
  });
  const refreshSoon = (): void => void refresh().catch(box.fail);

  /** The row that Enter means. Rows made for older text are read again, and a question has to be seen first. */
  async function chosenRow(): Promise<Row | undefined> {
    if (box.chosen && shown?.text === box.text) return box.chosen;
    const reading = await readingOf(services, box.text, target);
    if (!reading.question && reading.text.trim()) return reading.rows[0];
    refreshSoon();
    return undefined;
  }

  box.head(title);
  box.pick.placeholder = l10n.t('Say what comes next, name a task, or ask what happened');
  box.pick.busy = true;
  box.pick.onDidChangeValue(refreshSoon);
  box.pick.onDidTriggerItemButton(({ item }) => {
    if (item.task) askForWords(services, { task: item.task, run: undefined });
  });
  box.onAccept(async () => {
    const row = await chosenRow();
    if (!row) return;
    box.pick.hide();
    if (await act(services, row.intent)) box.markSent();
  });
  box.pick.show();
  refreshSoon();
}
