import path from 'node:path';
import { ThemeIcon, window, workspace, type Disposable, type QuickPickItem } from 'vscode';
import { DevamError } from '../../model/errors';
import { dotted, oneLine } from '../../model/text';
import { newId } from '../../platform/ids';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { DraftBox } from '../ui/draft-box';
import { age, inert, inertLine, t, taskName } from '../ui/labels';
import { flash, nothingToDo } from '../ui/notifications';
import type { Subject } from '../ui/subject';
import { likelyTasks } from './target';

type Row = QuickPickItem & { scope: { task: number } | { project: string } };

/** Keeps the person's words for a task or its whole project. No agent is started. */
export async function remember(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  requireTrust();
  const tasks = subject.task
    ? [await devam.call('task.summary', { task: subject.task })]
    : await likelyTasks(services);
  const { projects } = await devam.call('overview', {});
  const ids = new Set(
    subject.project ? [subject.project] : [tasks[0]?.project.id, ...devam.projects.values()],
  );
  const rows: Row[] = [
    ...(subject.project ? [] : tasks).map((task) => ({
      scope: { task: task.number },
      label: t`For ${taskName(task, 60)}`,
      iconPath: new ThemeIcon('tasklist'),
    })),
    ...projects
      .filter(({ id }) => ids.has(id))
      .map(({ id, name }) => ({
        scope: { project: id },
        label: t`For every task in ${inertLine(name)}`,
        iconPath: new ThemeIcon('repo'),
      })),
  ];
  if (rows.length === 0) throw new DevamError('not-found', t`There is no project yet. Open a folder first.`);

  const box = new DraftBox<Row>(services, 'remember');
  const placeholder = t`What should every agent know? No turn is started`;
  box.ask({ title: t`Remember`, placeholder, rows, needsText: true }, async ({ scope }) => {
    flash((await devam.call('memory.remember', { id: newId(), ...scope, text: box.text })).summary);
  });
}

/** Offers to keep for the project what several tasks were told, or what an agent proposes. */
export function offerProjectMemory(services: Services): Disposable[] {
  const shown = new Set<string>();
  let lastState = '';
  return [
    services.overview.onChange(() => {
      // An offer can appear only when a message is delivered, typed in a terminal too, or when a turn ends.
      const task = services.overview.current?.focus?.task;
      const state = JSON.stringify([
        task?.number,
        task?.runs.map((run) => [run.turnCount, run.queued, run.standing]),
      ]);
      if (!task || state === lastState || !window.state.focused || !workspace.isTrusted) return;
      const isFirst = lastState === '';
      lastState = state;
      if (!isFirst) services.errors.quietly(showOffer(services, task.number, shown));
    }),
  ];
}

/** Each offer is `shown` once in a window. One that is closed unanswered stays on the task's page. */
async function showOffer({ devam }: Services, task: number, shown: Set<string>): Promise<void> {
  const offer = (await devam.call('memory.read', { task })).offers.find(({ text }) => !shown.has(text));
  if (!offer) return;
  shown.add(offer.text);
  const words = oneLine(offer.text, 300);
  const question = offer.line
    ? t`An agent suggests that every task in this project should know: “${words}”`
    : t`You have told ${offer.tasks.length} tasks “${words}”. Keep it for the whole project?`;
  const keep = t`Keep for the Project`;
  const answer = await window.showInformationMessage(inert(question), keep, t`No, Thanks`);
  if (answer) await devam.call('memory.offer', { id: newId(), task, offer, accept: answer === keep });
}

/** Lists the turns that wrote the line at the cursor, with what the person had asked for. */
export async function why({ devam, taskPages }: Services): Promise<void> {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file')
    throw new DevamError('bad-input', t`Open one of the project’s files first.`);
  const { document, selection } = editor;
  const line = selection.active.line + 1;
  const place = inertLine(`${path.basename(document.fileName)}:${line}`);
  const origins = await devam.call('why', {
    file: document.fileName,
    line,
    text: document.isDirty ? document.getText() : undefined,
  });
  if (origins.length === 0) nothingToDo(t`No task’s agent wrote ${place}.`);
  const rows = origins.map(({ task, run, turn, words, title, agentName, at }) => ({
    spot: { task, run, turn },
    label: taskName({ number: task, title }, 60),
    description: dotted(t`Turn ${turn}`, inertLine(agentName), age(at)),
    detail: words && `“${inertLine(words, 300)}”`,
  }));
  const chosen = await window.showQuickPick(rows, {
    title: t`Why Is ${place} Here?`,
    placeHolder: t`Enter opens the turn`,
    matchOnDetail: true,
  });
  if (chosen) taskPages.open(chosen.spot);
}
