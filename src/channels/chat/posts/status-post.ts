import type { Language } from '../../../contract/language';
import type { TaskSummary } from '../../../contract/summaries';
import { isBusy } from '../../../model/standing';
import { oneLine } from '../../../model/text';
import { labelOf } from '../../../model/title';
import { plain, type LinkedChat, type Outgoing } from '../linked-chat';
import { newsPhrases } from '../phrases/news-phrases';
import { approvalPost } from './approval-post';

/** A screen of each. */
const mostListed = 15;
const mostApprovals = 5;

/** What needs the person and what is working, then the oldest approvals with their buttons. */
export async function statusPosts({ devam, language }: LinkedChat): Promise<Outgoing[]> {
  const say = newsPhrases[language];
  const { needsYou, live, focus } = await devam.call('overview', {});
  const approvals = await devam.call('approval.list', {});
  const working = live.filter(({ runs }) => runs.some(({ standing }) => isBusy(standing)));
  const sections = [
    needsYou.length > 0 ? section(say.needsYou, needsYou, language) : say.nothingNeedsYou,
    working.length > 0 && section(say.working, working, language),
    focus && say.focus(labelOf(focus.task)),
  ];
  return [
    plain(sections.filter(Boolean).join('\n\n')),
    ...approvals.slice(0, mostApprovals).map((approval) => approvalPost(approval, language)),
  ];
}

function section(heading: string, tasks: TaskSummary[], language: Language): string {
  const line = (task: TaskSummary) => `${labelOf(task)}${task.need ? `: ${oneLine(task.need.text)}` : ''}`;
  const more = tasks.length > mostListed ? [newsPhrases[language].more(tasks.length - mostListed)] : [];
  return [heading, ...tasks.slice(0, mostListed).map(line), ...more].join('\n');
}
