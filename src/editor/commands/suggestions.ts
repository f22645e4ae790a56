import { ThemeIcon, workspace, type QuickPickItem } from 'vscode';
import type { InputOf } from '../../contract/devam';
import type { Intent } from '../../contract/intent';
import type { TaskSummary } from '../../contract/summaries';
import { dotted } from '../../model/text';
import { currentFolder } from '../connection/workspace';
import type { Services } from '../services';
import { inertLine, runName, t } from '../ui/labels';
import { separator, taskRow } from '../ui/rows';
import type { Target } from '../ui/subject';

export type Focus = InputOf<'words.read'>['focus'];

export type Row = QuickPickItem & { intent?: Intent; task?: TaskSummary; now?: true };

/** The rows of Continue Task for one text. */
export interface Suggestions {
  text: string;
  rows: Row[];
  /** The person must choose. */
  question?: string;
}

const icons: Partial<Record<Intent['action'], string>> = {
  continue: 'send',
  review: 'eye',
  handoff: 'arrow-swap',
  retry: 'refresh',
  rival: 'split-horizontal',
  status: 'pulse',
  undo: 'discard',
  recall: 'history',
  new: 'add',
  diff: 'diff-multiple',
  stop: 'debug-stop',
  done: 'check',
  remember: 'bookmark',
  findings: 'checklist',
  configure: 'settings',
  schedule: 'watch',
  check: 'beaker',
  pr: 'git-pull-request',
  backlog: 'run-all',
};

export async function suggestionsFor(
  services: Services,
  text: string,
  target: Target | undefined,
  focus: Focus,
): Promise<Suggestions> {
  if (!workspace.isTrusted) {
    const label = t`Trust this workspace to continue a task`;
    return { text, rows: [{ label, iconPath: new ThemeIcon('shield') }] };
  }
  if (target?.run) {
    const instruction = text.trim() ? text : undefined;
    const label = instruction ? t`Send to ${runName(target.run)}` : t`Continue ${runName(target.run)}`;
    const intent = {
      action: 'continue',
      task: target.task.number,
      run: target.run.number,
      instruction,
    } as const;
    return { text, rows: withSendNow(services, [{ label, iconPath: new ThemeIcon('send'), intent }]) };
  }
  if (!text.trim())
    return { text, rows: target ? [continueRow(target.task)] : await recentTaskRows(services) };

  const words = { text, directory: currentFolder(), task: target?.task.number, focus };
  const { choices, question } = await services.devam.call('words.read', words);
  return {
    text,
    question: question && inertLine(question, 200),
    rows: withSendNow(
      services,
      choices.map(({ intent, label, detail, project, sends }) => ({
        label: inertLine(label, 200),
        description: inertLine(detail),
        detail: dotted(project && t`in ${inertLine(project)}`, sends && `“${inertLine(sends, 200)}”`),
        iconPath: new ThemeIcon(icons[intent.action] ?? 'arrow-right'),
        intent,
      })),
    ),
  };
}

/** While the first row's agent is working, a second row offers to send the words into its turn. */
function withSendNow({ overview }: Services, rows: Row[]): Row[] {
  const [first, ...rest] = rows;
  const intent = first?.intent;
  if (!first || intent?.action !== 'continue' || !intent.instruction) return rows;
  const run = overview.liveRun(intent.task, intent.run);
  // An agent with no terminal takes nothing in the middle of a turn.
  if (run?.standing !== 'working' || run.conversation) return rows;
  const label = t`Send now, into the running turn of #${intent.task}`;
  return [first, { label, iconPath: new ThemeIcon('zap'), intent, now: true }, ...rest];
}

/** What needs the person, then the focus, then recent tasks. Each task is listed once. */
async function recentTaskRows({ devam }: Services): Promise<Row[]> {
  const [{ needsYou, focus }, recent] = await Promise.all([
    devam.call('overview', {}),
    devam.call('task.list', { part: 'recent', limit: 30 }),
  ]);
  const listed = new Set<number>();
  const section = (label: string, tasks: TaskSummary[]): Row[] => {
    const rest = tasks.filter(({ number }) => !listed.has(number));
    for (const { number } of rest) listed.add(number);
    return rest.length > 0 ? [separator(label), ...rest.map(continueRow)] : [];
  };
  return [
    ...section(t`needs you`, needsYou),
    ...section(t`last worked on`, focus ? [focus.task] : []),
    ...section(t`recent`, recent),
  ];
}

function continueRow(task: TaskSummary): Row {
  const { number, need } = task;
  const intent: Intent =
    need?.kind === 'findings'
      ? { action: 'findings', task: number }
      : { action: 'continue', task: number, run: need?.run };
  return { ...taskRow(task), task, intent };
}
