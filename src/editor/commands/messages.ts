import { ThemeIcon, window, type Command, type QuickPickItem } from 'vscode';
import type { InputOf } from '../../contract/devam';
import type { TaskSummary } from '../../contract/summaries';
import type { MessageRecord } from '../../contract/task-record';
import { DevamError } from '../../model/errors';
import { dotted } from '../../model/text';
import type { Services } from '../services';
import { button, DraftBox, type Button } from '../ui/draft-box';
import { inertLine, runName, t, taskName } from '../ui/labels';
import { answered, flash, toast } from '../ui/notifications';
import { accepted } from '../ui/rows';
import { action, type Subject } from '../ui/subject';
import { send } from './request';
import { targetOf } from './target';

type Row = QuickPickItem & { message: MessageRecord; run: number };

const hasUnsent = ({ runs }: TaskSummary) => runs.some(({ queued, held }) => queued + held > 0);

/** Lists a task's held and queued messages. Enter sends a held one, and each has buttons for the rest. */
export async function showUnsent(services: Services, subject: Subject): Promise<void> {
  const { devam, errors } = services;
  const { task } = await targetOf(services, subject, hasUnsent);
  const pick = window.createQuickPick<Row>();
  const list = async () => {
    const rows = await unsentRows(services, task.number);
    if (rows.length === 0) pick.hide();
    pick.items = rows.map((row, index) => ({ ...row, buttons: buttonsFor(row, rows[index - 1]) }));
  };
  const buttonsFor = ({ message, run }: Row, above: Row | undefined) => {
    const ids = { task: task.number, message: message.id };
    const canMove = message.state === 'queued' && above?.message.state === 'queued' && above.run === run;
    return [
      ...(canMove
        ? [
            button('arrow-up', t`Move Up`, () =>
              devam.call('message.move', { ...ids, before: above.message.id }).then(list),
            ),
          ]
        : []),
      button('zap', t`Send Now`, () => {
        pick.hide();
        return sendMessage(services, { ...ids, now: true });
      }),
      button('edit', t`Edit`, () => editMessage(services, task, message)),
      button('trash', t`Drop`, () => devam.call('message.cancel', ids).then(list)),
    ];
  };
  await list();
  if (pick.items.length === 0) {
    pick.dispose();
    throw noneUnsent(task.number);
  }
  pick.title = t`Unsent Messages of ${taskName(task, 60)}`;
  pick.placeholder = t`Enter sends a held message`;
  pick.onDidTriggerItemButton(
    (event) => void Promise.resolve((event.button as Button).run()).catch(errors.show),
  );
  const [{ message }] = await answered(accepted(pick));
  if (message.state === 'held') await sendMessage(services, { task: task.number, message: message.id });
  else flash(t`That message is sent once the agent is free.`);
}

export async function cancelMessage(services: Services, subject: Subject): Promise<void> {
  const task = (await targetOf(services, subject, hasUnsent)).task.number;
  const placeHolder = t`Which message should not be sent?`;
  const rows = await unsentRows(services, task);
  if (rows.length === 0) throw noneUnsent(task);
  const row = await window.showQuickPick(rows, { placeHolder });
  if (row) await services.devam.call('message.cancel', { task, message: row.message.id });
}

/** Says what came of stopping a task, in a notification if that has left messages held. */
export async function reportStop(
  { devam }: Services,
  task: number,
  text: string,
  undo: Command[] = [],
): Promise<void> {
  const { runs } = await devam.call('task.summary', { task });
  const held = runs.reduce((sum, run) => sum + run.held, 0);
  if (held === 0) {
    flash(text, ...undo);
    return;
  }
  const kept = held === 1 ? t`1 message is held.` : t`${held} messages are held.`;
  toast('info', `${text} ${kept}`, action(t`Show Messages`, 'devam.showUnsent', { task }), ...undo);
}

function editMessage(services: Services, task: TaskSummary, { id, text }: MessageRecord): void {
  const rows = [
    { sends: true, label: t`Send`, iconPath: new ThemeIcon('send') },
    { sends: false, label: t`Save and Hold`, iconPath: new ThemeIcon('save') },
  ];
  const box = new DraftBox<(typeof rows)[number]>(services, `message ${id}`, text);
  box.ask({ title: t`Edit a Message to ${taskName(task, 60)}`, rows }, ({ sends }) => {
    const edited = { task: task.number, message: id, text: box.text };
    return sends ? sendMessage(services, edited) : services.devam.call('message.edit', edited);
  });
}

async function sendMessage(services: Services, message: Omit<InputOf<'message.send'>, 'id'>): Promise<void> {
  await send(services, (id) => services.devam.call('message.send', { id, ...message }));
}

function noneUnsent(task: number): DevamError {
  return new DevamError('not-found', t`#${task} has no unsent message.`);
}

async function unsentRows({ devam }: Services, task: number): Promise<Row[]> {
  const { runs } = await devam.call('task.show', { task, turns: { limit: 0 } });
  return runs.flatMap((run) =>
    run.messages
      .filter(({ state }) => state === 'queued' || state === 'held')
      .map((message) => ({
        message,
        run: run.number,
        label: inertLine(message.text, 200),
        iconPath: new ThemeIcon(message.state === 'held' ? 'debug-pause' : 'clock'),
        detail: dotted(
          message.state === 'held' ? t`held` : t`queued`,
          runName(run),
          message.because && inertLine(message.because, 200),
        ),
      })),
  );
}
