import { ThemeIcon, window, type QuickPickItem } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import type { MessageRecord } from '../../contract/task-record';
import { DevamError } from '../../model/errors';
import { dotted } from '../../model/text';
import type { Services } from '../services';
import { DraftBox } from '../ui/draft-box';
import { inertLine, runName, t, taskName } from '../ui/labels';
import { flash, toast } from '../ui/notifications';
import { action, type Subject } from '../ui/subject';
import { request, showSent } from './request';
import { targetOf } from './target';

type Row = QuickPickItem & { message: MessageRecord };

const hasUnsent = ({ runs }: TaskSummary) => runs.some(({ queued, held }) => queued + held > 0);

/** Lists a task's held and queued messages. Enter sends a held one, and each can be edited or dropped. */
export async function showUnsent(services: Services, subject: Subject): Promise<void> {
  const { devam, errors } = services;
  const task = (await targetOf(services, subject, hasUnsent))?.task;
  if (!task) return;
  const edit = { iconPath: new ThemeIcon('edit'), tooltip: t`Edit` };
  const drop = { iconPath: new ThemeIcon('trash'), tooltip: t`Drop` };
  const rows = await unsentRows(services, task.number);

  const pick = window.createQuickPick<Row>();
  pick.title = t`Unsent Messages of ${taskName(task, 60)}`;
  pick.placeholder = t`Enter sends a held message`;
  pick.items = rows.map((row) => ({ ...row, buttons: [edit, drop] }));
  pick.onDidTriggerItemButton(({ item, button }) => {
    if (button === edit) {
      editMessage(services, task, item.message);
      return;
    }
    devam.call('message.cancel', { task: task.number, message: item.message.id }).then(
      () => {
        pick.items = pick.items.filter((row) => row !== item);
        if (pick.items.length === 0) pick.hide();
      },
      (error: unknown) => errors.show(error),
    );
  });
  const chosen = await new Promise<Row | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  if (chosen?.message.state === 'held') await sendHeld(services, task.number, chosen.message.id);
  else if (chosen) flash(t`That message is sent once the agent is free.`);
}

export async function cancelMessage(services: Services, subject: Subject): Promise<void> {
  const task = (await targetOf(services, subject, hasUnsent))?.task.number;
  if (!task) return;
  const placeHolder = t`Which message should not be sent?`;
  const row = await window.showQuickPick(await unsentRows(services, task), { placeHolder });
  if (row) await services.devam.call('message.cancel', { task, message: row.message.id });
}

/** Says what came of stopping a task, in a notification if that has left messages held. */
export async function reportStop({ devam }: Services, task: number, text: string): Promise<void> {
  const { runs } = await devam.call('task.summary', { task });
  const held = runs.reduce((sum, run) => sum + run.held, 0);
  if (held === 0) {
    flash(text);
    return;
  }
  const kept = held === 1 ? t`1 message is held.` : t`${held} messages are held.`;
  toast('info', `${text} ${kept}`, action(t`Show Messages`, 'devam.showUnsent', { task }));
}

function editMessage(services: Services, task: TaskSummary, { id, text }: MessageRecord): void {
  const box = new DraftBox<QuickPickItem & { send: boolean }>(services, `message ${id}`, text);
  box.head(t`Edit a Message to ${taskName(task, 60)}`);
  box.list([
    { send: true, label: t`Send`, iconPath: new ThemeIcon('send') },
    { send: false, label: t`Save and Hold`, iconPath: new ThemeIcon('save') },
  ]);
  box.onAccept(async () => {
    const send = box.pick.selectedItems[0]?.send ?? true;
    box.pick.hide();
    await services.devam.call('message.edit', { task: task.number, message: id, text: box.text });
    box.markSent();
    if (send) await sendHeld(services, task.number, id);
  });
  box.pick.show();
}

async function sendHeld(services: Services, task: number, message: string): Promise<void> {
  await showSent(
    services,
    await request(services, (id) => services.devam.call('message.send', { id, task, message })),
  );
}

async function unsentRows({ devam }: Services, task: number): Promise<Row[]> {
  const { runs } = await devam.call('task.show', { task });
  const rows = runs.flatMap((run) =>
    run.messages
      .filter(({ state }) => state === 'queued' || state === 'held')
      .map((message) => ({
        message,
        label: inertLine(message.text, 200),
        iconPath: new ThemeIcon(message.state === 'held' ? 'debug-pause' : 'clock'),
        detail: dotted(
          message.state === 'held' ? t`held` : t`queued`,
          runName(run),
          message.because && inertLine(message.because, 200),
        ),
      })),
  );
  if (rows.length === 0) throw new DevamError('not-found', t`#${task} has no unsent message.`);
  return rows;
}
