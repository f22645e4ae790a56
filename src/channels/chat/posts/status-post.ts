import type { TaskSummary } from '../../../contract/summaries';
import type { Translator } from '../../../i18n/phrase';
import { isBusy } from '../../../model/session';
import { labelOf } from '../../../model/task';
import { oneLine } from '../../../model/text';
import { plain, type LinkedChat } from '../linked-chat';
import type { Outgoing } from '../state';
import { approvalPost } from './approval-post';
import { heldPosts } from './held-post';

/** A screen of each. */
const maxListed = 15;
const maxCards = 5;

/** What needs the person and what is working, then the oldest approvals and held messages with their buttons. */
export async function statusPosts({ devam, t }: LinkedChat): Promise<Outgoing[]> {
  const { needsYou, live, focus } = await devam.call('overview', {});
  const approvals = await devam.call('approval.list', {});
  const working = live.filter(({ runs }) => runs.some(({ standing }) => isBusy(standing)));
  const sections = [
    needsYou.length > 0 ? section(t`Needs you`, needsYou, t) : t`Nothing needs you.`,
    working.length > 0 && section(t`Working`, working, t),
    focus && t`A bare follow-up goes to ${labelOf(focus.task)}.`,
  ];
  const holding = needsYou.filter(({ runs }) => runs.some(({ held }) => held > 0)).slice(0, maxCards);
  const records = await Promise.all(holding.map(({ number }) => devam.call('task.show', { task: number })));
  return [
    plain(sections.filter(Boolean).join('\n\n')),
    ...approvals.slice(0, maxCards).map((approval) => approvalPost(approval, t)),
    ...records.flatMap((record) => heldPosts(record, t)).slice(0, maxCards),
  ];
}

function section(heading: string, tasks: TaskSummary[], t: Translator): string {
  const line = (task: TaskSummary) => `${labelOf(task)}${task.need ? `: ${oneLine(task.need.text)}` : ''}`;
  const more = tasks.length > maxListed ? [t`and ${tasks.length - maxListed} more`] : [];
  return [heading, ...tasks.slice(0, maxListed).map(line), ...more].join('\n');
}
