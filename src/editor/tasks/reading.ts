import { l10n, QuickPickItemKind, ThemeIcon, workspace, type QuickPickItem } from 'vscode';
import type { Intent } from '../../contract/intent';
import type { TaskSummary } from '../../contract/summaries';
import type { Target } from '../commands/subject';
import type { Services } from '../services';
import { inertLine } from '../text/inert';
import { runName } from '../text/wording';
import { currentFolder } from './new-task';
import { taskRow } from './pick-task';

export type Row = QuickPickItem & { intent?: Intent; task?: TaskSummary };

/** The rows of Continue Task for one text. */
export interface Reading {
  text: string;
  rows: Row[];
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

export async function readingOf(
  services: Services,
  text: string,
  target: Target | undefined,
): Promise<Reading> {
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
async function tasksAtHand({ devam }: Services): Promise<Row[]> {
  const [{ needsYou, focus }, recent] = await Promise.all([
    devam.call('overview', {}),
    devam.call('task.list', { part: 'recent', limit: 30 }),
  ]);
  const listed = new Set<number>();
  const section = (label: string, tasks: TaskSummary[]): Row[] => {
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

function continuing(task: TaskSummary): Row {
  const { number, need } = task;
  const intent: Intent =
    need?.kind === 'findings'
      ? { action: 'findings', task: number }
      : { action: 'continue', task: number, run: need?.run };
  return { ...taskRow(task), task, intent };
}
