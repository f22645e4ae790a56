import type { Devam } from '../../../contract/devam';
import type { TaskSummary } from '../../../contract/summaries';
import { isBusy } from '../../../model/standing';
import { oneLine } from '../../../model/text';
import { labelOf } from '../../../model/title';
import { plain, type Outgoing } from '../linked-chat';
import { approvalPost } from './approval-post';

export const help = [
  'Write as you would at the desk: "make the button green", "review it with codex", "what happened yesterday?"',
  'A reply to a message goes to the run that it came from. Only a button approves a command.',
  '/status lists what needs you.',
].join('\n');

/** A screen of each. */
const mostListed = 15;
const mostApprovals = 5;

/** What needs the person and what is working, then the oldest approvals with their buttons. */
export async function statusPosts(devam: Devam): Promise<Outgoing[]> {
  const { needsYou, live, focus } = await devam.call('overview', {});
  const approvals = await devam.call('approval.list', {});
  const working = live.filter(({ runs }) => runs.some(({ standing }) => isBusy(standing)));
  const sections = [
    needsYou.length > 0 ? section('Needs you', needsYou) : 'Nothing needs you.',
    working.length > 0 && section('Working', working),
    focus && `A bare follow-up goes to ${labelOf(focus.task)}.`,
  ];
  return [
    plain(sections.filter(Boolean).join('\n\n')),
    ...approvals.slice(0, mostApprovals).map(approvalPost),
  ];
}

function section(heading: string, tasks: TaskSummary[]): string {
  const line = (task: TaskSummary) => `${labelOf(task)}${task.need ? `: ${oneLine(task.need.text)}` : ''}`;
  const more = tasks.length > mostListed ? [`and ${tasks.length - mostListed} more`] : [];
  return [heading, ...tasks.slice(0, mostListed).map(line), ...more].join('\n');
}
