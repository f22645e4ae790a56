import { l10n, window, type CommentReply } from 'vscode';
import type { InputOf } from '../../contract/devam';
import { newId } from '../../platform/ids';
import { flash } from '../commands/action';
import { targetOf, type Subject } from '../commands/subject';
import { changeAt } from '../diffs/change-uri';
import type { Services } from '../services';
import { findingRows } from './pick-findings';

/** The draft stays in its box if the comment is refused. */
export async function addComment({ devam }: Services, _subject: Subject, reply: unknown): Promise<void> {
  const { thread, text } = reply as CommentReply;
  const side = changeAt(thread.uri);
  if (!side || !('hash' in side.content)) return;
  const { task, run, path } = side;
  const { start, end } = thread.range ?? {};
  const lines =
    start && end && end.line > start.line && l10n.t('Lines {0}–{1}:', start.line + 1, end.line + 1);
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
  return mark(services, subject, l10n.t('Tick Findings'), { ticked: true });
}

export function untickFinding(services: Services, subject: Subject): Promise<void> {
  return mark(services, subject, l10n.t('Untick Findings'), { ticked: false });
}

export function dismissFinding(services: Services, subject: Subject): Promise<void> {
  return mark(services, subject, l10n.t('Dismiss Findings'), { state: 'dismissed' });
}

/** Marks the finding that was meant, or those that the person picks. */
async function mark(
  services: Services,
  subject: Subject,
  title: string,
  change: Pick<InputOf<'findings.mark'>, 'state' | 'ticked'>,
): Promise<void> {
  const task = (await targetOf(services, subject))?.task;
  if (!task) return;
  const pick = async () => {
    const rows = await findingRows(services, task);
    const picked = await window.showQuickPick(rows, { title, canPickMany: true, matchOnDetail: true });
    return (picked ?? []).map(({ finding }) => finding.id);
  };
  const findings = subject.finding ? [subject.finding] : await pick();
  if (findings.length === 0) return;
  await services.devam.call('findings.mark', { task: task.number, findings, ...change });
  if (change.state) flash(l10n.t('Dismissed. The task’s page can bring it back.'));
}
