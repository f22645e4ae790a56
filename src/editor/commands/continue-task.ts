import { QuickPickItemKind, ThemeIcon, window, workspace, type QuickPickItem } from 'vscode';
import type { InputOf } from '../../contract/devam';
import type { Intent } from '../../contract/intent';
import type { TaskSummary } from '../../contract/summaries';
import { DevamError } from '../../model/errors';
import { dotted } from '../../model/text';
import { currentFolder, requireTrust } from '../connection/workspace';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { isRewritten } from '../ui/draft-box';
import { inertLine, runName, t, taskName } from '../ui/labels';
import { toast } from '../ui/notifications';
import { taskRow } from '../ui/rows';
import { action, type Subject, type Target } from '../ui/subject';
import { showChanges } from './changes';
import { offerFindings } from './findings';
import { MessageBox, type Attachments } from './message-box';
import { reportStop, showUnsent } from './messages';
import { startTask } from './new-task';
import { requestOrTakeBack, showSent } from './request';
import { targetOf } from './target';
import { closeTask } from './tasks';

/** The router decides where the words go. The tree's selection plays no part. */
export function continueTask(services: Services): void {
  showContinueBox(services, undefined);
}

/** The same box, bound to one task. */
export async function writeTo(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (target) showContinueBox(services, target);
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
  const read = async () =>
    withSendNow(services, await suggestionsFor(services, box.text, target, await focus?.value));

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
    if (row.task?.need?.kind === 'held') await showUnsent(services, { task: row.task.number });
    else if (await act(services, row, box.attachments)) box.markSent();
  });
  box.pick.show();
  refreshSoon();
}

type Focus = InputOf<'words.read'>['focus'];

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

type Row = QuickPickItem & { intent?: Intent; task?: TaskSummary; now?: true };

/** The rows of Continue Task for one text. */
interface Suggestions {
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
};

async function suggestionsFor(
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
    return { text, rows: [{ label, iconPath: new ThemeIcon('send'), intent }] };
  }
  if (!text.trim())
    return { text, rows: target ? [continueRow(target.task)] : await recentTaskRows(services) };

  const words = { text, directory: currentFolder(), task: target?.task.number, focus };
  const { choices, question } = await services.devam.call('words.read', words);
  return {
    text,
    question: question && inertLine(question, 200),
    rows: choices.map(({ intent, label, detail, project, sends }) => ({
      label: inertLine(label, 200),
      description: inertLine(detail),
      detail: dotted(project && t`in ${inertLine(project)}`, sends && `“${inertLine(sends, 200)}”`),
      iconPath: new ThemeIcon(icons[intent.action] ?? 'arrow-right'),
      intent,
    })),
  };
}

/** While the first row's agent is working, a second row offers to send the words into its turn. */
function withSendNow({ overview }: Services, suggestions: Suggestions): Suggestions {
  const [first, ...rest] = suggestions.rows;
  const intent = first?.intent;
  if (!first || intent?.action !== 'continue' || !intent.instruction) return suggestions;
  const task = overview.current?.live.find(({ number }) => number === intent.task);
  const run = task?.runs.find(({ number }) => number === (intent.run ?? task.currentRun));
  if (run?.standing !== 'working') return suggestions;
  const label = t`Send now, into the running turn of #${intent.task}`;
  return {
    ...suggestions,
    rows: [first, { label, iconPath: new ThemeIcon('zap'), intent, now: true }, ...rest],
  };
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
    return rest.length > 0 ? [{ label, kind: QuickPickItemKind.Separator }, ...rest.map(continueRow)] : [];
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

/** Carries out an intent and shows the result. False when nothing was done, so that the draft is kept. */
async function act(
  services: Services,
  { intent, now }: Pick<Row, 'intent' | 'now'>,
  attachments?: Attachments,
): Promise<boolean> {
  const { devam, windowState } = services;
  const directory = currentFolder();
  requireTrust();
  if (!intent) return false;
  if (attachments && intent.action !== 'continue' && intent.action !== 'new') {
    throw new DevamError(
      'bad-input',
      t`Attachments go with a message or a new task. Choose such a row, or remove them.`,
    );
  }
  // By themselves, these get the editor's own questions and pages.
  if (!intent.next?.length) {
    if (intent.action === 'done') return closeTask(services, { task: intent.task }, 'done');
    if (intent.action === 'recall' || intent.action === 'status') {
      await openPage({ kind: 'recall', intent });
      return true;
    }
    if (
      intent.action === 'new' &&
      directory &&
      (intent.project ?? intent.worktree ?? intent.start) === undefined
    ) {
      const { instruction: prompt, agent, options } = intent;
      return startTask(services, { directory, prompt, agent, options, attachments });
    }
  }

  const names = attachments?.map(({ name }) => name).join(', ');
  const result = await requestOrTakeBack(services, (id, takeBack) => {
    const whole =
      intent.action === 'continue'
        ? { ...intent, takeBack, instruction: intent.instruction ?? names }
        : intent;
    return devam.call('words.act', { id, intent: whole, directory, attachments, now });
  });
  if (!result) return false;
  const offers = (result.offers ?? []).map(({ label, intent: offered }) =>
    action(inertLine(label, 40), 'devam.act', { intent: offered }),
  );
  if ('warnings' in result) {
    if (result.text) {
      windowState.set('drafts', { ...windowState.get('drafts'), continue: result.text });
      windowState.set('draftFocus', undefined);
    }
    // A notification for every follow-up would be too much, and saying "undo" does the same as its button.
    const isRoutine =
      result.action === 'continue' && result.offers?.every((offer) => offer.intent.action === 'undo');
    await showSent(services, result, isRoutine ? [] : offers);
  } else if (result.action === 'diff') await showChanges(services, { task: result.task });
  else if (result.action === 'findings') return offerFindings(services, { task: result.task });
  else if (result.action === 'stop' && offers.length === 0)
    await reportStop(services, result.task, result.summary);
  else toast('info', 'recall' in result ? result.recall.text : result.summary, ...offers);
  return result.action !== 'ask';
}

/** Does what a button offers, or asks what to do with a step that waits for a turn to end. */
export async function actOnOffer(services: Services, { intent, step }: Subject): Promise<void> {
  const pending = step
    ? (await services.devam.call('words.pending', {})).find(({ id }) => id === step)
    : undefined;
  const rows = pending?.offers.map((offer) => ({ label: inertLine(offer.label, 200), intent: offer.intent }));
  const chosen = rows
    ? await window.showQuickPick(rows, { title: inertLine(pending?.label ?? '') })
    : { intent };
  if (chosen) await act(services, chosen);
}
