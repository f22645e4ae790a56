import { describeGauges } from '../../../contract/labels';
import type { TaskSummary } from '../../../contract/summaries';
import type { Translator } from '../../../i18n/phrase';
import { isBusy } from '../../../model/session';
import { labelOf } from '../../../model/task';
import { oneLine, visible } from '../../../model/text';
import { plain, withOffers, type LinkedChat } from '../linked-chat';
import type { Outgoing } from '../state';
import { approvalPost } from './approval-post';
import { unsentPosts } from './held-post';

/** A screen of each. */
const maxListed = 15;
const maxCards = 5;

/** The chat's own commands that only show something. Any other "/word" is for the agent. */
export const listings = new Map<string, (chat: LinkedChat) => Promise<Outgoing[]>>([
  ['/status', statusPosts],
  ['/queue', queuePosts],
  ['/rules', rulePosts],
  ['/commands', commandPosts],
]);

/** What needs the person and what is working, then the oldest approvals and held messages with their buttons. */
async function statusPosts({ devam, t }: LinkedChat): Promise<Outgoing[]> {
  const { needsYou, live, focus } = await devam.call('overview', {});
  const approvals = await devam.call('approval.list', {});
  const limits = (await devam.call('usage.limits', {})).map(
    ({ agentName, windows }) => `${agentName}: ${t(describeGauges({ windows }))}`,
  );
  const working = live.filter(({ runs }) => runs.some(({ standing }) => isBusy(standing)));
  const sections = [
    needsYou.length > 0 ? section(t`Needs you`, needsYou, t) : t`Nothing needs you.`,
    working.length > 0 && section(t`Working`, working, t),
    limits.join('\n'),
    focus && t`A bare follow-up goes to ${labelOf(focus.task)}.`,
  ];
  const holding = needsYou.filter(({ runs }) => runs.some(({ held }) => held > 0)).slice(0, maxCards);
  const records = await Promise.all(holding.map(({ number }) => devam.call('task.show', { task: number })));
  return [
    plain(sections.filter(Boolean).join('\n\n')),
    ...approvals.slice(0, maxCards).map((approval) => approvalPost(approval, t)),
    ...(await stepPosts(devam)),
    ...records.flatMap((record) => unsentPosts(record, t, ['held'])).slice(0, maxCards),
  ];
}

/** The steps that wait for a turn to end, as in "then mark it done". */
async function stepPosts(devam: LinkedChat['devam']): Promise<Outgoing[]> {
  const steps = await devam.call('words.pending', {});
  return steps
    .slice(0, maxCards)
    .map(({ task, label, offers }) => withOffers(plain(label, { task }), offers));
}

async function queuePosts({ devam, t }: LinkedChat): Promise<Outgoing[]> {
  const { needsYou, live } = await devam.call('overview', {});
  const tasks = new Set([...live, ...needsYou].map(({ number }) => number));
  const records = await Promise.all(
    [...tasks].slice(0, maxListed).map((task) => devam.call('task.show', { task })),
  );
  const posts = records.flatMap((record) => unsentPosts(record, t)).slice(0, maxListed);
  return posts.length > 0 ? posts : [plain(t`No message waits.`)];
}

async function rulePosts({ devam, t }: LinkedChat): Promise<Outgoing[]> {
  const rules = await devam.call('rule.list', {});
  if (rules.length === 0) return [plain(t`Nothing is always allowed.`)];
  return rules.slice(-maxListed).map(({ id, task, title, covers }) => ({
    spans: [
      { text: oneLine(`#${task} ${title}`, 200), style: 'bold' },
      { text: visible(`\n${t`Always allowed: ${covers}`}`) },
    ],
    buttons: [[{ label: t`Revoke`, data: 'revoke' }]],
    card: { kind: 'rule', rule: id },
  }));
}

async function commandPosts({ devam, t }: LinkedChat): Promise<Outgoing[]> {
  const task = (await devam.call('overview', {})).focus?.task;
  const commands = task ? await devam.call('completion.commands', { task: task.number }) : [];
  if (!task || commands.length === 0) return [plain(t`No task is in focus, or its agent lists no commands.`)];
  const lines = commands.map(({ name, description }) => `/${name} ${oneLine(description, 80)}`);
  return [plain([labelOf(task), ...lines].join('\n'), { task: task.number })];
}

function section(heading: string, tasks: TaskSummary[], t: Translator): string {
  const line = (task: TaskSummary) => `${labelOf(task)}${task.need ? `: ${oneLine(task.need.text)}` : ''}`;
  const more = tasks.length > maxListed ? [t`and ${tasks.length - maxListed} more`] : [];
  return [heading, ...tasks.slice(0, maxListed).map(line), ...more].join('\n');
}
