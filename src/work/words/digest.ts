import { gist } from '../../contract/gist';
import type { Recall } from '../../contract/result';
import type { TaskSummary, Waiting } from '../../contract/summaries';
import { counted, joined, msg, type Text, type WithPhrases } from '../../i18n/phrase';
import { describePullRequest } from '../../model/forge';
import { groupBy } from '../../model/group-by';
import { labelOf } from '../../model/task';
import { pacer } from '../../platform/pacer';
import type { OpenProject, TaskContext } from '../core/projects';
import type { Work } from '../core/work';
import { summariseTask } from '../tasks/task-summary';
import { describeNeed, lastAnswer, needToRecall } from './recall-task';

/** Instants: `from <= time < before`. */
export interface Span {
  from: number;
  before: number;
}

type Summary = WithPhrases<TaskSummary>;
type Sections = WithPhrases<Recall['sections']>;

/** A digest lists the latest tasks up to this many, and counts the rest. */
const mostTasks = 100;

const headings = {
  done: msg`Done`,
  inProgress: msg`In progress`,
  blocked: msg`Blocked`,
  held: msg`Held`,
  proposed: msg`Proposed`,
  queued: msg`Still to start`,
};
type Part = keyof typeof headings;

const partFor: Partial<Record<Waiting['state'], Part>> = {
  held: 'held',
  paused: 'held',
  proposed: 'proposed',
  queued: 'queued',
  scheduled: 'queued',
};

/** Every project's work in a span, by each task's present state. A span that reaches to now adds what has yet to start. */
export async function digest(work: Work, span: Span): Promise<Sections> {
  const projects = await work.projects.all();
  const worked = projects
    .flatMap((project) => workedOn(project, span))
    .sort((a, b) => a.touchedAt - b.touchedAt);
  const unstarted = span.before > work.options.now() ? projects.flatMap(waitingIn) : [];
  const pause = pacer();
  const entries = [];
  for (const { project, id } of [...worked.slice(-mostTasks), ...unstarted.slice(0, mostTasks)]) {
    const task = project.store.get('task', id);
    if (task) entries.push(entryFor({ project, task }, span));
    await pause();
  }

  const parts = groupBy(entries, ({ part }) => part);
  const more = Math.max(0, worked.length - mostTasks) + Math.max(0, unstarted.length - mostTasks);
  const last = worked.length === 0 ? msg`No work was recorded.` : more > 0 && `+${more}`;
  return [
    ...Object.entries(headings).map(([part, heading]) => ({
      heading,
      items: (parts.get(part as Part) ?? []).map(({ item }) => item),
    })),
    { heading: '', items: last ? [{ text: last }] : [] },
  ];
}

function workedOn(project: OpenProject, span: Span) {
  const { store } = project;
  const ids = [
    ...store.pick('turn', ['taskId'], { startedAt: span }),
    ...store.pick('turn', ['taskId'], { endedAt: span }),
    ...store.pick('run', ['taskId'], { createdAt: span }),
    ...store.pick('finding', ['taskId'], { origin: ['comment', 'check'], createdAt: span }),
  ].map(({ taskId }) => taskId);
  const closed = store.pick('task', ['id'], { status: 'done', closedAt: span });
  const published = store
    .pick('task', ['id', 'pullRequest'], { status: 'open' })
    .filter(
      ({ pullRequest }) => isWithin(span, pullRequest?.pushedAt) || isWithin(span, pullRequest?.closedAt),
    );
  const id = [...new Set([...ids, ...[...closed, ...published].map((task) => task.id)])];
  return store.pick('task', ['id', 'touchedAt'], { id }).map((task) => ({ project, ...task }));
}

const isWithin = ({ from, before }: Span, time = -Infinity) => time >= from && time < before;

/** What is only written down waits for nothing, and is left out. */
function waitingIn(project: OpenProject) {
  return project.store
    .pick('task', ['id', 'queued', 'proposed', 'repeats', 'startFailure'], { status: 'open' })
    .filter(
      ({ id, queued, proposed, repeats, startFailure }) =>
        (queued ?? proposed ?? repeats ?? startFailure) && project.store.count('run', { taskId: id }) === 0,
    )
    .map(({ id }) => ({ project, id }));
}

function entryFor(context: TaskContext, span: Span) {
  const { task, project } = context;
  const summary = summariseTask(context);
  const { runs, currentRun, changes, waiting, check } = summary;
  const need = needToRecall(summary);
  const blocker = need && need.kind !== 'unread' && need.kind !== 'findings' ? need : undefined;
  const standing = runs.find(({ number }) => number === currentRun)?.standing;
  const isBlocked =
    blocker ??
    (standing === 'failed' || check?.state === 'failed' || summary.pullRequest?.checks === 'failed');
  const part: Part =
    task.status !== 'open'
      ? 'done'
      : ((waiting && partFor[waiting.state]) ?? (isBlocked ? 'blocked' : 'inProgress'));

  const who = joined(
    [project.entry().name, ...new Map(runs.map(({ agent, agentName }) => [agent, agentName])).values()],
    ', ',
  );
  const news =
    waiting?.text ??
    (blocker ? msg`Waits for ${describeNeed(blocker)}` : gist(lastAnswer(context, span.before) ?? ''));
  const facts = [
    ...(standing === 'working' ? [msg`Its agent is still working.`] : []),
    ...factsOf(context, summary, span),
  ];
  const heading = joined([joined([labelOf(task), ' (', who, ')'], ''), news], ': ');
  return {
    part,
    item: {
      text: joined([heading, facts.length > 0 && joined(facts)], '\n'),
      task: task.number,
      hasChanges: changes !== undefined,
    },
  };
}

/** What Devam itself saw, as against what the agent says: how the task began, its checks, and its pull request. */
export function factsOf({ project: { store }, task }: TaskContext, summary: Summary, span: Span): Text[] {
  const { check, runs } = summary;
  const { pullRequest, issue } = task;
  const [source, predecessor] = [task.from, task.after].map((id) =>
    runs.length > 0 ? store.get('task', id ?? '') : undefined,
  );
  const checks = store
    .pick('turn', ['check'], { taskId: task.id, startedAt: span })
    .flatMap((turn) => turn.check ?? []);
  const failures = checks.filter(({ passed }) => !passed).length;
  const sequel = checks.at(-1)?.sequel;
  const feedback = store.pick('finding', ['origin', 'state'], {
    taskId: task.id,
    origin: ['comment', 'check'],
    createdAt: span,
  });
  const inState = (...states: string[]) => feedback.filter(({ state }) => states.includes(state)).length;
  const [open, sent, settled] = [inState('open'), inState('sent'), inState('resolved', 'dismissed')];
  const counts = [
    open > 0 && msg`${open} open`,
    sent > 0 && msg`${sent} sent to the agent`,
    settled > 0 && msg`${settled} settled`,
  ];
  const facts = [
    source?.repeats && msg`The schedule #${source.number} started it.`,
    predecessor && msg`It follows #${predecessor.number}.`,
    issue && msg`It is for issue ${String(issue.number)}.`,
    check?.state === 'running' && msg`Its check is running.`,
    check?.state === 'stale' && msg`Its files have changed since the last check.`,
    check?.state === 'passed' &&
      (failures > 0 ? msg`Its check passes, after ${counted(failures, 'failure')}.` : msg`Its check passes.`),
    check?.state === 'failed' && msg`Its check fails.`,
    check?.state === 'failed' &&
      sequel === 'repeated' &&
      msg`The same failure came twice, so the agent was not asked again.`,
    check?.state === 'failed' && sequel === 'no-tries' && msg`The agent has had all its tries.`,
    pullRequest && joined([describePullRequest(pullRequest), '.'], ''),
    pullRequest?.problem && msg`That may be out of date: ${pullRequest.problem}`,
    feedback.length > 0 && msg`${counted(feedback.length, 'finding')} came from it: ${joined(counts, ', ')}.`,
  ];
  return facts.filter((fact) => !!fact);
}
