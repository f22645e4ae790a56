import { l10n, QuickPickItemKind, ThemeIcon, workspace, type QuickPickItem } from 'vscode';
import type { Intent } from '../../contract/intent';
import type { TaskSummary } from '../../contract/summaries';
import { currentFolder, requireTrust } from '../connection/workspace';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { DraftBox } from '../ui/draft-box';
import { inertLine, runName, taskName } from '../ui/labels';
import { flash, toast } from '../ui/notifications';
import { taskRow } from '../ui/rows';
import type { Subject, Target } from '../ui/subject';
import { showChanges } from './changes';
import { offerFindings } from './findings';
import { startTask } from './new-task';
import { request, showSent } from './request';
import { targetOf } from './target';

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
  const box = new DraftBox<ReadingRow>(services, target ? `task ${target.task.number}` : 'continue');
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
  async function chosenRow(): Promise<ReadingRow | undefined> {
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

type ReadingRow = QuickPickItem & { intent?: Intent; task?: TaskSummary };

/** The rows of Continue Task for one text. */
interface Reading {
  text: string;
  rows: ReadingRow[];
  /** The person must choose. */
  question?: string;
}

const icons: Record<Intent['action'], string> = {
  continue: 'send',
  review: 'eye',
  handoff: 'arrow-swap',
  retry: 'refresh',
  recall: 'history',
  new: 'add',
  diff: 'diff-multiple',
  stop: 'debug-stop',
  done: 'check',
  findings: 'checklist',
};

async function readingOf(services: Services, text: string, target: Target | undefined): Promise<Reading> {
  if (!workspace.isTrusted) {
    const label = l10n.t('Trust this workspace to continue a task');
    return { text, rows: [{ label, iconPath: new ThemeIcon('shield') }] };
  }
  if (target?.run) {
    const instruction = text.trim() ? text : undefined;
    const label = instruction
      ? l10n.t('Send to {0}', runName(target.run))
      : l10n.t('Continue {0}', runName(target.run));
    const intent = {
      action: 'continue',
      task: target.task.number,
      run: target.run.number,
      instruction,
    } as const;
    return { text, rows: [{ label, iconPath: new ThemeIcon(icons.continue), intent }] };
  }
  if (!text.trim()) return { text, rows: target ? [continuing(target.task)] : await tasksAtHand(services) };

  const words = { text, directory: currentFolder(), task: target?.task.number };
  const { choices, question } = await services.devam.call('words.read', words);
  return {
    text,
    question: question && inertLine(question, 200),
    rows: choices.map(({ intent, label, detail }) => ({
      label: inertLine(label, 200),
      description: inertLine(detail),
      iconPath: new ThemeIcon(icons[intent.action]),
      intent,
    })),
  };
}

/** What needs the person, then the focus, then the recent. Each task is listed once. */
async function tasksAtHand({ devam }: Services): Promise<ReadingRow[]> {
  const [{ needsYou, focus }, recent] = await Promise.all([
    devam.call('overview', {}),
    devam.call('task.list', { part: 'recent', limit: 30 }),
  ]);
  const listed = new Set<number>();
  const section = (label: string, tasks: TaskSummary[]): ReadingRow[] => {
    const rest = tasks.filter(({ number }) => !listed.has(number));
    for (const { number } of rest) listed.add(number);
    return rest.length > 0 ? [{ label, kind: QuickPickItemKind.Separator }, ...rest.map(continuing)] : [];
  };
  return [
    ...section(l10n.t('needs you'), needsYou),
    ...section(l10n.t('last worked on'), focus ? [focus.task] : []),
    ...section(l10n.t('recent'), recent),
  ];
}

function continuing(task: TaskSummary): ReadingRow {
  const { number, need } = task;
  const intent: Intent =
    need?.kind === 'findings'
      ? { action: 'findings', task: number }
      : { action: 'continue', task: number, run: need?.run };
  return { ...taskRow(task), task, intent };
}

/** Does what a reading says and shows what came of it. False, when nothing was done and the words are still wanted. */
async function act(services: Services, intent: Intent | undefined): Promise<boolean> {
  const { devam, terminals } = services;
  const directory = currentFolder();
  requireTrust();
  if (!intent) return false;
  if (intent.action === 'new' && directory) {
    return startTask(services, { directory, prompt: intent.instruction, agent: intent.agent });
  }
  if (intent.action === 'recall') {
    await openPage({ kind: 'recall', intent });
    return true;
  }

  const result = await request(services, (id) => devam.call('words.act', { id, intent, directory }));
  switch (result.action) {
    case 'ask':
    case 'recall':
      toast('info', result.summary);
      return false;
    case 'diff':
      await showChanges(services, { task: result.task });
      break;
    case 'findings':
      return offerFindings(
        services,
        { task: result.task },
        intent.action === 'findings' ? intent.instruction : undefined,
      );
    case 'stop':
      flash(result.summary);
      break;
    case 'done':
      terminals.close({ task: result.task });
      flash(result.summary);
      break;
    default:
      await showSent(services, result);
  }
  return true;
}
