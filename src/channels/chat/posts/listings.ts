import { describeGauges, describeOptions } from '../../../contract/labels';
import { mentionOf, optionChoices } from '../../../contract/composing';
import type { TaskSummary } from '../../../contract/summaries';
import { awaitsDecision, checkLabels, type Action } from '../../../contract/unattended';
import { msg, type Translator } from '../../../i18n/phrase';
import { isBusy } from '../../../model/session';
import { labelOf } from '../../../model/task';
import { dotted, oneLine, visible } from '../../../model/text';
import { headed, plain, withActions, withOffers, type LinkedChat } from '../linked-chat';
import type { About, Outgoing } from '../state';
import { approvalPost } from './approval-post';
import { backlogPosts, schedulePosts, taskPost, waitingPost } from './backlog-post';
import { unsentPosts } from './held-post';

/** A screen of each. */
const maxListed = 15;
const maxCards = 5;

/** `about` is what the command replies to, and `words` are those after it. */
type Listing = (
  chat: LinkedChat,
  request: { about: About | undefined; words: string },
) => Promise<Outgoing[]>;

/** The chat's own commands, which only show something. Any other "/word" is for the agent. */
export const listings = new Map<string, Listing>([
  ['/status', statusPosts],
  ['/queue', queuePosts],
  ['/rules', rulePosts],
  ['/backlog', backlogPosts],
  ['/schedules', schedulePosts],
  ['/show', ofTask(taskPost)],
  ['/commands', ofTask(commandPost)],
  ['/files', ofTask(filesPost)],
  ['/options', ofTask(optionsPost)],
]);

/** For the task that the words begin with as "#41", or else the one that is replied to or in focus. */
function ofTask(post: (chat: LinkedChat, task: TaskSummary, words: string) => Promise<Outgoing>): Listing {
  return async (chat, { about, words }) => {
    const [, named, rest = ''] = /^(?:#(\d+)\b)?\s*(.*)/s.exec(words) ?? [];
    const number = Number(named) || about?.task;
    const task = number
      ? await chat.devam.call('task.summary', { task: number })
      : (await chat.devam.call('overview', {})).focus?.task;
    return [
      task
        ? await post(chat, task, rest)
        : plain(chat.t`No task is in focus. Name one after the command, as in #41.`),
    ];
  };
}

/** What needs the person and what is working, then the oldest approvals and held messages with their buttons. */
async function statusPosts(chat: LinkedChat): Promise<Outgoing[]> {
  const { devam, t } = chat;
  const { needsYou, live, focus } = await devam.call('overview', {});
  const approvals = await devam.call('approval.list', {});
  const limits = (await devam.call('usage.limits', {})).map(
    ({ agentName, windows }) => `${agentName}: ${t(describeGauges({ windows }))}`,
  );
  const working = live.filter(({ runs }) => runs.some(({ standing }) => isBusy(standing)));
  const undecided = (await devam.call('backlog.list', {})).filter(awaitsDecision);
  const sections = [
    needsYou.length + undecided.length > 0
      ? section(t`Needs you`, [...needsYou, ...undecided], t)
      : t`Nothing needs you.`,
    working.length > 0 && section(t`Working`, working, t),
    limits.join('\n'),
    focus && t`A bare follow-up goes to ${labelOf(focus.task)}.`,
  ];
  const holding = needsYou.filter(({ runs }) => runs.some(({ held }) => held > 0)).slice(0, maxCards);
  const records = await Promise.all(
    holding.map(({ number }) => devam.call('task.show', { task: number, turns: { limit: 0 } })),
  );
  return [
    plain(sections.filter(Boolean).join('\n\n')),
    ...approvals.slice(0, maxCards).map((approval) => approvalPost(approval, t)),
    ...(await Promise.all(undecided.slice(0, maxCards).map((task) => waitingPost(chat, task)))),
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
    [...tasks].slice(0, maxListed).map((task) => devam.call('task.show', { task, turns: { limit: 0 } })),
  );
  const posts = records.flatMap((record) => unsentPosts(record, t)).slice(0, maxListed);
  return posts.length > 0 ? posts : [plain(t`No message waits.`)];
}

async function rulePosts({ devam, t }: LinkedChat): Promise<Outgoing[]> {
  const rules = await devam.call('rule.list', {});
  if (rules.length === 0) return [plain(t`Nothing is always allowed.`)];
  return rules.slice(-maxListed).map(({ id, task, title, covers }) => ({
    ...headed(`#${task} ${title}`, t`Always allowed: ${covers}`),
    buttons: [[{ label: t`Revoke`, data: 'revoke' }]],
    card: { kind: 'rule', rule: id },
  }));
}

async function commandPost({ devam, t }: LinkedChat, task: TaskSummary, words: string): Promise<Outgoing> {
  const commands = await devam.call('completion.commands', { task: task.number });
  const lines = commands
    .filter(({ name }) => name.includes(words.replace(/^\//, '')))
    .map(({ name, description }) => `/${name} ${oneLine(description, 80)}`);
  return headed(labelOf(task), lines.join('\n') || t`Nothing matches.`, { task: task.number });
}

/** A chat app completes nothing, so the files that "@" would offer are listed to be copied. */
async function filesPost({ devam, t }: LinkedChat, task: TaskSummary, words: string): Promise<Outgoing> {
  const paths = await devam.call('completion.files', { task: task.number, query: words.replace(/^@/, '') });
  const post = headed(
    labelOf(task),
    paths.length > 0 ? t`Tap one to copy it into your message.` : t`Nothing matches.`,
    { task: task.number },
  );
  const mentions = paths.flatMap((path) => [
    { text: '\n' },
    { text: visible(mentionOf(path)), style: 'copyable' as const },
  ]);
  return { ...post, spans: [...post.spans, ...mentions] };
}

async function optionsPost({ devam, t }: LinkedChat, summary: TaskSummary): Promise<Outgoing> {
  const task = summary.number;
  const { options = {} } = summary.runs.find(({ number }) => number === summary.currentRun) ?? {};
  const { fields, profiles } = optionChoices(await devam.call('agent.options', { task }), options);
  const rows = [
    ...fields.flatMap(({ name, label, choices }) =>
      [{ id: null, name: msg`The agent’s default` }, ...choices.slice(0, maxListed)].map(
        (choice): Action<string> => ({
          label: `${t(label)}: ${t(choice.name)}`,
          name: 'run.configure',
          input: { task, options: { [name]: choice.id } },
        }),
      ),
    ),
    ...profiles.slice(0, maxListed).map((profile): Action<string> => ({
      label: `${t`Profile`}: ${profile}`,
      name: 'run.configure',
      input: { task, profile },
    })),
  ];
  const pairs = rows.flatMap((_, at) => (at % 2 === 0 ? [rows.slice(at, at + 2)] : []));
  return withActions(
    headed(labelOf(summary), t(describeOptions(options)) || t`The agent’s default`, { task }),
    pairs,
    { lasting: true },
  );
}

function section(heading: string, tasks: TaskSummary[], t: Translator): string {
  const line = (task: TaskSummary) => {
    const text = (task.need ?? task.waiting)?.text;
    return dotted(
      `${labelOf(task)}${text ? `: ${oneLine(text)}` : ''}`,
      task.check && t(checkLabels[task.check.state]),
    );
  };
  const more = tasks.length > maxListed ? [t`and ${tasks.length - maxListed} more`] : [];
  return [heading, ...tasks.slice(0, maxListed).map(line), ...more].join('\n');
}
