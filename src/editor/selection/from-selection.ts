import { l10n, window, type QuickPickItem } from 'vscode';
import { DevamError } from '../../model/errors';
import { oneLine } from '../../model/text';
import type { Subject } from '../commands/subject';
import { requireTrust } from '../connection/link';
import { request } from '../connection/request';
import { agentRow, offeredAgents } from '../runs/agents';
import { showSent } from '../runs/show-sent';
import type { Services } from '../services';
import { DraftBox } from '../tasks/draft-box';
import { currentFolder, startTask } from '../tasks/new-task';
import { taskRow } from '../tasks/pick-task';
import { inertLine } from '../text/inert';
import { Excerpt, placeOf, promptWith } from './excerpt';
import { excerptOf } from './excerpt-of';

/** `send` answers false when nothing was sent and the words are still wanted. */
type Row = QuickPickItem & { send: (prompt: string) => Promise<boolean> };

export async function newTaskFromSelection(
  services: Services,
  _subject: Subject,
  argument: unknown,
): Promise<void> {
  const { excerpt, directory } = await pointedAt(services, argument);
  const rows = offeredAgents(await services.devam.call('agent.list', { directory })).map((agent) => ({
    ...agentRow(agent),
    send: (prompt: string) => startTask(services, { directory, prompt, agent: agent.id }),
  }));
  askForWords(services, excerpt, l10n.t('New Task about {0}', inertLine(placeOf(excerpt))), rows);
}

/** Offers the open tasks of the file's project, that of the diff or the one last worked on first. */
export async function sendSelection(services: Services, _subject: Subject, argument: unknown): Promise<void> {
  const { devam } = services;
  const { excerpt, project } = await pointedAt(services, argument);
  const { focus } = await devam.call('overview', {});
  const tasks = await devam.call('task.list', { part: 'recent', project });
  if (tasks.length === 0) return newTaskFromSelection(services, {}, excerpt);
  const isFirst = (task: { number: number }) => Number(task.number === (excerpt.task ?? focus?.task.number));
  const rows = tasks
    .toSorted((a, b) => isFirst(b) - isFirst(a))
    .map((task) => ({
      ...taskRow(task),
      async send(text: string) {
        await showSent(
          services,
          await request(services, (id) => devam.call('run.continue', { id, task: task.number, text })),
        );
        return true;
      },
    }));
  askForWords(services, excerpt, l10n.t('Send {0} to a Task', inertLine(placeOf(excerpt))), rows);
}

/** What a quick fix gave, else the selection in the editor, else the line of the cursor. */
async function pointedAt({ devam }: Services, argument: unknown) {
  requireTrust();
  const editor = window.activeTextEditor;
  const excerpt =
    Excerpt.safeParse(argument).data ?? (editor && excerptOf(editor.document, editor.selection, []));
  if (!excerpt) throw new DevamError('bad-input', l10n.t('Select some lines in a file first.'));
  const task =
    excerpt.task === undefined ? undefined : await devam.call('task.summary', { task: excerpt.task });
  const root =
    task && (await devam.call('overview', {})).projects.find(({ id }) => id === task.project.id)?.root;
  const directory = root ?? excerpt.folder ?? currentFolder();
  if (!directory)
    throw new DevamError('bad-input', l10n.t('A task needs a folder to work in. Open one first.'));
  return { excerpt, directory, project: task?.project.id ?? devam.projects.get(directory) };
}

function askForWords(services: Services, excerpt: Excerpt, title: string, rows: Row[]): void {
  const [problem] = excerpt.problems;
  const unsaid = problem && l10n.t('Fix: {0}', oneLine(problem));
  const box = new DraftBox<Row>(services, problem ? 'problem' : 'selection');
  box.head(title);
  box.pick.placeholder = unsaid ?? l10n.t('What should the agent do with these lines?');
  box.list(rows);
  box.onAccept(async () => {
    const words = box.text.trim() ? box.text : unsaid;
    const row = box.pick.selectedItems[0] ?? rows[0];
    if (!words) {
      box.head(l10n.t('{0}: type what is to be done first', title));
      return;
    }
    box.pick.hide();
    if (await row?.send(promptWith(words, excerpt))) box.markSent();
  });
  box.pick.show();
}
