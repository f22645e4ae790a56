import { CancellationError, ThemeIcon, window, type CommentReply, type QuickPickItem } from 'vscode';
import type { InputOf } from '../../contract/devam';
import type { Scope } from '../../contract/diff';
import type { TaskSummary } from '../../contract/summaries';
import { byRecipient, type FindingRecord } from '../../contract/task-record';
import { DevamError } from '../../model/errors';
import { dotted } from '../../model/text';
import { newId } from '../../platform/ids';
import { requireTrust } from '../connection/workspace';
import { changeAt } from '../documents/change-files';
import { openFileDiff } from '../documents/diff-tabs';
import { lineIn } from '../documents/finding-threads';
import type { Services } from '../services';
import { severityIcon } from '../ui/icons';
import { authorName, findingLine, openOnes, placeName, severityName, t, taskName } from '../ui/labels';
import { flash } from '../ui/notifications';
import { accepted } from '../ui/rows';
import type { Subject } from '../ui/subject';
import { send } from './request';
import { targetOf } from './target';

/** Sends what the person ticks: one message to each attempt. */
export async function sendFindings(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { task } = await targetOf(services, subject);
  const chosen = await pickFindings(services, task, subject.finding);
  for (const ofAttempt of byRecipient(chosen, task).values()) {
    const message = { task: task.number, findings: ofAttempt.map(({ id }) => id) };
    await send(services, (id) => services.devam.call('findings.send', { id, ...message }));
  }
}

export async function reviewAgain(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, ({ runs }) => runs.some(({ role }) => role === 'review'));
  const reviewer = {
    task: target.task.number,
    run: target.run?.role === 'review' ? target.run.number : undefined,
  };
  await send(services, (id) => services.devam.call('findings.recheck', { id, ...reviewer }));
}

/** A finding at its line in the diff, else on the task's page. The path that it names is never opened. */
export async function showFinding(
  { devam, taskPages }: Services,
  { task, finding: id }: Subject,
): Promise<void> {
  if (!task) return;
  const finding = (await devam.call('findings.list', { task })).find((each) => each.id === id);
  if (finding?.anchor) {
    // A reviewer sees the whole directory, so the file may be an earlier run's.
    for (const scope of [{ of: 'run', run: finding.run }, { of: 'task' }] satisfies Scope[]) {
      const diff = await devam.call('changes.list', { task, scope });
      const file = diff.files.find(({ path }) => path === finding.path);
      if (!file) continue;
      const hash = file.after?.hash;
      const place = hash ? await lineIn(devam, { task, hash }, finding) : undefined;
      return openFileDiff(diff, file, place?.line);
    }
  }
  taskPages.open({ task, section: 'findings' });
}

/** The draft stays in its box if the comment is refused. */
export async function addComment({ devam }: Services, _subject: Subject, reply: unknown): Promise<void> {
  const { thread, text } = reply as CommentReply;
  const side = changeAt(thread.uri);
  if (!side || !('hash' in side.content)) return;
  const { task, run, path } = side;
  const { start, end } = thread.range ?? {};
  const lines = start && end && end.line > start.line && t`Lines ${start.line + 1}–${end.line + 1}:`;
  await devam.call('findings.add', {
    id: newId(),
    task,
    run,
    path,
    line: start && start.line + 1,
    anchor: side.content.hash,
    text: lines ? `${lines} ${text}` : text,
  });
  thread.dispose();
}

export function tickFinding(services: Services, subject: Subject): Promise<void> {
  return mark(services, subject, t`Tick Findings`, { ticked: true });
}

export function untickFinding(services: Services, subject: Subject): Promise<void> {
  return mark(services, subject, t`Untick Findings`, { ticked: false });
}

export function dismissFinding(services: Services, subject: Subject): Promise<void> {
  return mark(services, subject, t`Dismiss Findings`, { state: 'dismissed' });
}

/** Marks the finding that was meant, or those that the person picks. */
async function mark(
  services: Services,
  subject: Subject,
  title: string,
  change: Pick<InputOf<'findings.mark'>, 'state' | 'ticked'>,
): Promise<void> {
  const { task } = await targetOf(services, subject);
  const pick = async () => {
    const rows = await findingRows(services, task);
    const picked = await window.showQuickPick(rows, { title, canPickMany: true, matchOnDetail: true });
    return (picked ?? []).map(({ finding }) => finding.id);
  };
  const findings = subject.finding ? [subject.finding] : await pick();
  if (findings.length === 0) return;
  await services.devam.call('findings.mark', { task: task.number, findings, ...change });
  if (change.state) flash(t`Dismissed. The task’s page can bring it back.`);
}

type Row = QuickPickItem & { finding: FindingRecord };

/** Lets the person tick and dismiss. Their ticks are kept even if they cancel. */
async function pickFindings(
  services: Services,
  task: TaskSummary,
  alsoTicked: string | undefined,
): Promise<FindingRecord[]> {
  const { devam, errors } = services;
  const dismiss = { iconPath: new ThemeIcon('trash'), tooltip: t`Dismiss` };
  const rows = (await findingRows(services, task)).map((row) => ({ ...row, buttons: [dismiss] }));
  const pick = window.createQuickPick<Row>();
  pick.title = t`Send Findings of ${taskName(task, 60)}`;
  pick.placeholder = t`Tick what should be fixed, then press Enter`;
  pick.canSelectMany = pick.matchOnDetail = pick.keepScrollPosition = true;
  pick.items = rows;
  pick.selectedItems = rows.filter(({ finding }) => finding.ticked || finding.id === alsoTicked);

  pick.onDidTriggerItemButton(({ item }) => {
    const dismissed = { task: task.number, findings: [item.finding.id], state: 'dismissed' as const };
    devam.call('findings.mark', dismissed).catch(errors.show);
    const ticked = pick.selectedItems.filter((row) => row !== item);
    pick.items = pick.items.filter((row) => row !== item);
    pick.selectedItems = ticked;
    if (pick.items.length === 0) pick.hide();
  });
  const isAccepted = await accepted(pick);
  const all = pick.items.map(({ finding }) => finding);
  const chosen = pick.selectedItems.map(({ finding }) => finding);

  for (const ticked of [true, false]) {
    const changed = all.filter((each) => chosen.includes(each) === ticked && each.ticked !== ticked);
    const findings = changed.map(({ id }) => id);
    if (findings.length > 0) await devam.call('findings.mark', { task: task.number, findings, ticked });
  }
  if (!isAccepted) throw new CancellationError();
  return chosen;
}

/** A row for each open finding, whether or not its place exists. */
async function findingRows({ devam }: Services, task: TaskSummary): Promise<Row[]> {
  const open = openOnes(await devam.call('findings.list', { task: task.number }));
  if (open.length === 0) {
    const message = t`#${task.number} has no open finding. Have it reviewed, or comment on its changes.`;
    throw new DevamError('not-found', message);
  }
  return open.map((finding) => ({
    finding,
    label: findingLine(finding),
    iconPath: severityIcon(finding),
    detail: dotted(severityName(finding), placeName(finding), authorName(finding, task)),
  }));
}
