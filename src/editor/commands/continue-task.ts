import { ThemeIcon, workspace } from 'vscode';
import { currentFolder } from '../connection/workspace';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { isRewritten } from '../ui/draft-box';
import { t, taskName } from '../ui/labels';
import type { Subject, Target } from '../ui/subject';
import { act } from './intents';
import { MessageBox } from './message-box';
import { showUnsent } from './messages';
import { suggestionsFor, type Focus, type Row, type Suggestions } from './suggestions';
import { targetOf } from './target';

/** The router decides where the words go. The tree's selection plays no part. */
export function continueTask(services: Services): void {
  showContinueBox(services, undefined);
}

/** The same box, bound to one task. */
export async function writeTo(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  showContinueBox(services, target);
}

function showContinueBox(services: Services, target: Target | undefined): void {
  const box = new MessageBox<Row>(services, {
    draft: target ? `task ${target.task.number}` : 'continue',
    recipient: async (): Promise<{ task?: number; run?: number; directory?: string }> => {
      const task = target?.task.number ?? (await focus?.value)?.task;
      return task ? { task, run: target?.run?.number } : { directory: currentFolder() };
    },
    reopen: () => showContinueBox(services, target),
  });
  const title = target ? t`Continue ${taskName(target.task, 60)}` : t`Continue Task`;
  const write = { iconPath: new ThemeIcon('comment'), tooltip: t`Write to This Task` };
  let shown: Suggestions | undefined;
  const focus: DraftFocus | undefined = target ? undefined : new DraftFocus(services, box.text);
  const read = async () => suggestionsFor(services, box.text, target, await focus?.value);

  const refresh = coalesced(async () => {
    if (shown?.text === box.text) return;
    const suggestions = await read();
    if (suggestions.text !== box.text) {
      refreshSoon();
      return;
    }
    shown = suggestions;
    box.head(suggestions.question ?? title);
    box.list(suggestions.rows.map((row) => (row.task && !target ? { ...row, buttons: [write] } : row)));
  });
  const refreshSoon = (): void => void refresh().catch(box.fail);

  /** The row that Enter means. Rows made for older text are read again, and a question has to be seen first. */
  async function chosenRow(): Promise<Row | undefined> {
    if (box.chosen && shown?.text === box.text) return box.chosen;
    const suggestions = await read();
    if (!suggestions.question && suggestions.text.trim()) return suggestions.rows[0];
    refreshSoon();
    return undefined;
  }

  box.head(title);
  box.pick.placeholder = t`Say what comes next, name a task, or ask what happened`;
  box.pick.busy = true;
  box.pick.onDidChangeValue(() => {
    focus?.edited(box.text);
    refreshSoon();
  });
  box.pick.onDidTriggerItemButton(({ item }) => {
    if (item.task) showContinueBox(services, { task: item.task });
  });
  box.onAccept(async () => {
    const row = await chosenRow();
    if (!row) return;
    box.pick.hide();
    if (row.task?.need?.kind === 'held') return showUnsent(services, { task: row.task.number });
    await act(services, row, box.attachments);
    box.markSent();
  });
  box.pick.show();
  refreshSoon();
}

/** The focus as it was when a draft was begun. The draft keeps it, whichever task the person speaks to meanwhile. */
class DraftFocus {
  value: Promise<Focus>;

  constructor(
    private readonly services: Services,
    private text: string,
  ) {
    const kept = services.windowState.get('draftFocus');
    this.value = text && kept !== undefined ? Promise.resolve(kept) : this.bind();
  }

  /** Typing over the whole draft begins another. */
  edited(text: string): void {
    if (this.text && text !== this.text && isRewritten(this.text, text)) this.value = this.bind();
    this.text = text;
  }

  private async bind(): Promise<Focus> {
    if (!workspace.isTrusted) return undefined;
    const { focus } = await this.services.devam.call('overview', {});
    const bound = focus ? { task: focus.task.number, at: focus.at } : null;
    this.services.windowState.set('draftFocus', bound);
    return bound;
  }
}
