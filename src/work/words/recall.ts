import type { Intent } from '../../contract/intent';
import { labels } from '../../contract/labels';
import type { Recall } from '../../contract/result';
import type { Need, RunSummary } from '../../contract/summaries';
import {
  counted,
  joined,
  msg,
  translator,
  type Phrase,
  type Translator,
  type WithPhrases,
} from '../../i18n/phrase';
import { groupBy } from '../../model/group-by';
import { labelOf } from '../../model/task';
import { cut, oneLine, visible } from '../../model/text';
import { addDays, dayOf, spanOf } from '../../routing/calendar';
import { taskChanges } from '../changes/task-changes';
import type { OpenProject, TaskContext } from '../core/projects';
import type { Work } from '../core/work';
import { summariseTask } from '../tasks/task-summary';

/** A recall is in the language of the question, which may not be the caller's. */
interface Locale {
  t: Translator;
  /** For dates. */
  tag: string;
  timeZone: string;
}

/** Answers "what happened?" from the record alone. With no task and no period it is a stand-up: yesterday and today. */
export async function recall(
  work: Work,
  asked: Extract<Intent, { action: 'recall' }>,
  timeZone: string,
): Promise<Recall> {
  const locale = {
    t: translator(asked.language),
    tag: asked.language === 'en' ? 'en-GB' : asked.language,
    timeZone,
  };
  const today = dayOf(work.options.now(), timeZone);
  const { heading, sections } =
    asked.task === undefined
      ? await recallPeriod(work, { from: asked.from ?? addDays(today, -1), to: asked.to ?? today }, locale)
      : await recallTask(await work.projects.task(asked.task), locale);

  const filled = sections.filter(({ items }) => items.length > 0);
  const lists = filled.map(({ heading, items }) =>
    [heading, ...items.map(({ text }) => `- ${text.replaceAll('\n', '\n  ')}`)].filter(Boolean).join('\n'),
  );
  return { heading, sections: filled, text: [heading, ...lists].join('\n\n') };
}

type Span = ReturnType<typeof spanOf>;

/** A digest lists the latest tasks up to this many, and counts the rest. */
const mostTasks = 100;

/** A digest of every project's work on these days, grouped by each task's present state. */
async function recallPeriod(
  work: Work,
  days: { from: string; to: string },
  locale: Locale,
): Promise<Omit<Recall, 'text'>> {
  const { t } = locale;
  const span = spanOf(days.from, days.to, locale.timeZone);
  const worked = (await work.projects.all()).flatMap((project) => workedOn(project, span));
  const latest = worked.sort((a, b) => a.task.touchedAt - b.task.touchedAt).slice(-mostTasks);
  const parts = groupBy(
    latest.map((context) => digestItem(context, span, locale)),
    ({ part }) => part,
  );
  const rest =
    worked.length === 0
      ? t`No work was recorded.`
      : worked.length > latest.length && `+${worked.length - latest.length}`;

  const headings = { done: t`Done`, inProgress: t`In progress`, blocked: t`Blocked` };
  const format = new Intl.DateTimeFormat(locale.tag, { timeZone: 'UTC', dateStyle: 'full' });
  return {
    heading: format.formatRange(Date.parse(days.from), Date.parse(days.to)),
    sections: [
      ...(['done', 'inProgress', 'blocked'] as const).map((part) => ({
        heading: headings[part],
        items: (parts.get(part) ?? []).map(({ item }) => item),
      })),
      { heading: '', items: rest ? [{ text: rest }] : [] },
    ],
  };
}

function workedOn(project: OpenProject, span: Span): TaskContext[] {
  const { store } = project;
  const ids = [
    ...store.pick('turn', ['taskId'], { startedAt: span }),
    ...store.pick('turn', ['taskId'], { endedAt: span }),
    ...store.pick('run', ['taskId'], { createdAt: span }),
  ].map(({ taskId }) => taskId);
  const closed = store.pick('task', ['id'], { status: 'done', closedAt: span }).map(({ id }) => id);
  return store.find('task', { id: [...new Set([...ids, ...closed])] }).map((task) => ({ project, task }));
}

function digestItem(context: TaskContext, span: Span, { t }: Locale) {
  const { task, project } = context;
  const { runs, need, currentRun, changes } = summariseTask(context);
  const failed = runs.find(({ number }) => number === currentRun)?.standing === 'failed';
  const blocker = need && need.kind !== 'unread' && need.kind !== 'findings' ? need : undefined;
  const agents = [...new Set(runs.map(({ agentName }) => t(agentName)))];
  const news = blocker ? t`Waits for ${describeNeed(blocker)}` : lastAnswer(context, span.before);
  const text = `${labelOf(task)} (${[project.entry().name, ...agents].join(', ')})${news ? `: ${oneLine(news, 200)}` : ''}`;
  return {
    part: task.status !== 'open' ? 'done' : blocker || failed ? 'blocked' : 'inProgress',
    item: { text, task: task.number, hasChanges: changes !== undefined },
  };
}

const mostFiles = 20;

async function recallTask(context: TaskContext, locale: Locale): Promise<Omit<Recall, 'text'>> {
  const { project, task } = context;
  const { t } = locale;
  const { runs, need } = summariseTask(context);
  const files = await taskChanges(context);
  // An imported task has no diff, but its record names the files that it touched.
  const touched = project.store.pick('file', ['path', 'before', 'after'], { taskId: task.id });
  const named = [
    ...files.map(({ path, added, removed }) => `${oneLine(path, 200)} +${added} −${removed}`),
    ...new Set(touched.flatMap(({ path, before, after }) => (before || after ? [] : [oneLine(path, 200)]))),
  ];
  const section = (heading: string, texts: (string | false | undefined)[]) => {
    return { heading, items: texts.flatMap((text) => (text ? [{ text }] : [])) };
  };
  const goal = { text: oneLine(task.goal, 600), task: task.number, hasChanges: files.length > 0 };
  const answer = lastAnswer(context);

  return {
    heading: `${labelOf(task)} · ${project.entry().name} · ${t(labels[task.status])}`,
    sections: [
      { heading: t`Goal`, items: [goal] },
      section(
        t`Runs`,
        runs.length > 0 ? runs.map((each) => describeRun(each, locale)) : [t`Not started yet.`],
      ),
      section(t`Last answer`, [answer && visible(cut(answer.trim(), 1500))]),
      section(t`Files`, [
        ...named.slice(0, mostFiles),
        named.length > mostFiles && `+${named.length - mostFiles}`,
      ]),
      section(t`Waits for`, [need && t(describeNeed(need))]),
    ],
  };
}

/** What an agent of the task said last, or how it failed. `before` bounds it in time. */
function lastAnswer({ project, task }: TaskContext, before?: number): string | undefined {
  const where = {
    taskId: task.id,
    state: ['completed' as const, 'failed' as const],
    startedAt: { from: 0, before },
  };
  const turn = project.store.first('turn', where, { order: '-startedAt' });
  return turn?.failure?.message ?? turn?.answer;
}

const awaited: Record<Need['kind'], Phrase> = {
  approval: msg`your approval`,
  waiting: msg`you, in its terminal`,
  failed: msg`a retry or a hand-off`,
  findings: msg`you to go through its findings`,
  unread: msg`you to look at the result`,
  held: msg`you to send or drop held messages`,
};

function describeNeed({ kind, text }: WithPhrases<Need>): Phrase {
  return joined([awaited[kind], kind !== 'unread' && kind !== 'findings' && text], ': ');
}

function describeRun(run: WithPhrases<RunSummary>, { t, tag, timeZone }: Locale): string {
  const when = new Intl.DateTimeFormat(tag, {
    timeZone,
    dateStyle: 'medium',
    timeStyle: 'short',
  }).format(run.since);
  return [
    t(run.agentName),
    t(labels[run.role]),
    t(labels[run.standing]),
    t(counted(run.turnCount, 'turn')),
    when,
  ].join(' · ');
}
