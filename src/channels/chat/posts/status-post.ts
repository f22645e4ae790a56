import type { TaskSummary } from '../../../contract/summaries';
import type { Language } from '../../../i18n/languages';
import { isBusy } from '../../../model/session';
import { labelOf } from '../../../model/task';
import { oneLine } from '../../../model/text';
import { plain, type LinkedChat } from '../linked-chat';
import type { Outgoing } from '../memory';
import { newsPhrases } from '../phrases/news-phrases';
import { approvalPost } from './approval-post';
import { heldPosts } from './held-post';

/** A screen of each. */
const mostListed = 15;
const mostCards = 5;

/** What needs the person and what is working, then the oldest approvals and held messages with their buttons. */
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
  const holding = needsYou.filter(({ runs }) => runs.some(({ held }) => held > 0)).slice(0, mostCards);
  const records = await Promise.all(holding.map(({ number }) => devam.call('task.show', { task: number })));
  return [
    plain(sections.filter(Boolean).join('\n\n')),
    ...approvals.slice(0, mostCards).map((approval) => approvalPost(approval, language)),
    ...records.flatMap((record) => heldPosts(record, language)).slice(0, mostCards),
  ];
}

function section(heading: string, tasks: TaskSummary[], language: Language): string {
  const line = (task: TaskSummary) => `${labelOf(task)}${task.need ? `: ${oneLine(task.need.text)}` : ''}`;
  const more = tasks.length > mostListed ? [newsPhrases[language].more(tasks.length - mostListed)] : [];
  return [heading, ...tasks.slice(0, mostListed).map(line), ...more].join('\n');
}
