import { CommentMode, CommentThreadCollapsibleState, l10n, type Comment, type CommentThread } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import { dotted, visible } from '../../model/text';
import type { Subject } from '../commands/subject';
import { authorName, severityName } from './finding-words';
import type { MovedLine } from './moved-line';

/** One finding is one thread. Its comment is the `Subject` of the thread's buttons, and its body is never Markdown. */
export function drawThread(
  thread: CommentThread,
  { finding, task, place }: { finding: FindingRecord; task: TaskSummary; place: MovedLine },
): void {
  const stage = finding.state !== 'open' ? 'sent' : finding.ticked ? 'ticked' : 'unticked';
  const stages = {
    unticked: l10n.t('Not ticked'),
    ticked: l10n.t('✓ Ticked, to be sent'),
    sent: l10n.t('Sent to the author'),
  };
  const comment: Comment & Subject = {
    task: task.number,
    run: finding.reviewer,
    finding: finding.id,
    author: { name: authorName(finding, task) },
    label: severityName(finding),
    body: visible(finding.text),
    mode: CommentMode.Preview,
  };
  const { Collapsed, Expanded } = CommentThreadCollapsibleState;
  thread.comments = [comment];
  thread.label = dotted(stages[stage], !place.intact && l10n.t('the line has changed since'));
  thread.contextValue = stage;
  thread.canReply = false;
  thread.collapsibleState = stage === 'sent' ? Collapsed : Expanded;
}
