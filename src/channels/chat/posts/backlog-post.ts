import { describeCost, labels } from '../../../contract/labels';
import type { Attempt } from '../../../contract/operations/checks';
import type { TaskSummary } from '../../../contract/summaries';
import { waitingActions, checkLabels, type Action } from '../../../contract/unattended';
import { counted, type Translator } from '../../../i18n/phrase';
import type { Check } from '../../../model/check';
import { describePullRequest } from '../../../model/forge';
import { groupBy } from '../../../model/group-by';
import { labelOf } from '../../../model/task';
import { cut, dotted, oneLine, visible } from '../../../model/text';
import { headed, plain, withActions, type LinkedChat } from '../linked-chat';
import type { Span } from '../service';
import type { Outgoing } from '../state';

/** A screen of lines, and of a check's output. */
const maxListed = 15;
const outputLength = 1500;
/** About two messages. */
const goalLength = 7000;

/** A task that waits in the backlog or for its time, with what can be done about it. A proposal shows its words. */
export async function waitingPost({ devam, t }: LinkedChat, summary: TaskSummary): Promise<Outgoing> {
  const { number: task, project, waiting } = summary;
  const { goal = '' } =
    waiting?.state === 'proposed' ? await devam.call('task.show', { task, turns: { limit: 0 } }) : {};
  const body = [waiting?.text, goal && `“${cut(goal, goalLength)}”`].filter(Boolean).join('\n\n');
  const actions = waitingActions(summary).map((action) => ({ ...action, label: t(action.label) }));
  return withActions(headed(`${project.name} ${labelOf(summary)}`, body, { task }), [actions], {
    whileWaiting: waiting?.state,
  });
}

export async function backlogPosts({ devam, t }: LinkedChat): Promise<Outgoing[]> {
  const byProject = groupBy(await devam.call('backlog.list', {}), ({ project }) => project.id);
  if (byProject.size === 0) return [plain(t`Nothing is written down.`)];
  return [...byProject].map(([project, all]) => {
    const tasks = all.slice(0, maxListed);
    const lines = tasks.map((task, at) => `${at + 1}. ${labelOf(task)}: ${task.waiting?.text ?? ''}`);
    if (all.length > maxListed) lines.push(t`and ${all.length - maxListed} more`);
    const has = (state: string) => all.some(({ waiting }) => waiting?.state === state);
    const [first, ...rest] = tasks.map(({ number }) => number);
    return withActions(headed(t`Backlog of ${all[0]?.project.name ?? ''}`, lines.join('\n')), [
      has('written')
        ? [{ label: t`Work through the backlog`, name: 'backlog.work', input: { project } }]
        : [],
      has('queued') ? [{ label: t`Start no more`, name: 'backlog.stop', input: { project } }] : [],
      ...rest.map((task): Action<string>[] => [
        { label: t`Put #${task} first`, name: 'backlog.move', input: { task, before: first } },
      ]),
    ]);
  });
}

export async function schedulePosts(chat: LinkedChat): Promise<Outgoing[]> {
  const { devam, t } = chat;
  const tasks = await devam.call('schedule.list', {});
  return tasks.length > 0
    ? Promise.all(tasks.slice(0, maxListed).map((task) => waitingPost(chat, task)))
    : [plain(t`Nothing is scheduled.`)];
}

/** How a task stands: its attempts side by side, its issue, pull request and previews, its plan and its check. */
export async function taskPost(chat: LinkedChat, summary: TaskSummary): Promise<Outgoing> {
  if (summary.waiting) return waitingPost(chat, summary);
  const { devam, t } = chat;
  const { number: task, issue, pullRequest, runs } = summary;
  const [attempts, steps, check] = await Promise.all([
    devam.call('task.compare', { task }),
    devam.call('plan.steps', { task }),
    summary.check && devam.call('check.read', { task }),
  ]);
  const paragraphs = [
    ...attempts.map((attempt) => describeAttempt(attempt, t)),
    issue && `${t`Issue ${String(issue.number)}`}\n${issue.url}`,
    pullRequest && `${dotted(t(describePullRequest(pullRequest)), pullRequest.problem)}\n${pullRequest.url}`,
    ...runs.map(({ preview }) => preview && t`Preview at ${preview}, on your computer`),
    steps.map((step, at) => `${at + 1}. ${oneLine(step, 200)}`).join('\n'),
  ];
  const post = headed(labelOf(summary), paragraphs.filter(Boolean).join('\n\n'), { task });
  return withActions({ ...post, spans: [...post.spans, ...checkSpans(check, t)] }, [
    steps.length > 0 ? [{ label: t`Make tasks of its steps`, name: 'plan.toTasks', input: { task } }] : [],
  ]);
}

function describeAttempt(
  { agentName, run, standing, check, findings, fileCount, added, removed, usage }: Attempt,
  t: Translator,
): string {
  return `${t`${oneLine(agentName)} (run ${run})`}: ${dotted(
    t(labels[standing]),
    check && t(checkLabels[check.state]),
    findings > 0 && t(counted(findings, 'open finding')),
    `${t(counted(fileCount, 'file'))} +${added} −${removed}`,
    t(describeCost(usage) ?? ''),
  )}`;
}

/** A check's outcome, with its output if it failed. */
export function checkSpans(check: Check | undefined, t: Translator): Span[] {
  if (!check) return [];
  const { passed, command, output } = check;
  const outcome = {
    text: `\n\n${passed ? '✓' : '✗'} ${dotted(t(checkLabels[passed ? 'passed' : 'failed']), oneLine(command))}\n`,
  };
  return passed ? [outcome] : [outcome, { text: visible(cut(output.trim(), outputLength)), style: 'code' }];
}
