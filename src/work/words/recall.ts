import type { Intent } from '../../contract/intent';
import type { Recall } from '../../contract/result';
import type { Need, RunSummary } from '../../contract/summaries';
import { groupBy } from '../../model/group-by';
import { labelOf } from '../../model/task';
import { cut, oneLine, visible } from '../../model/text';
import { addDays, dayOf, spanOf } from '../../routing/calendar';
import { taskChanges } from '../changes/task-changes';
import type { OpenProject, TaskContext } from '../core/projects';
import type { Work } from '../core/work';
import { summariseTask } from '../tasks/task-summary';
import { phrasebooks, type Phrasebook } from './phrasebook';

/** Answers "what happened?" from the record alone. With no task and no period it is a stand-up: yesterday and today. */
export async function recall(
  work: Work,
  asked: Extract<Intent, { action: 'recall' }>,
  timeZone: string,
): Promise<Recall> {
  const voice = { words: phrasebooks[asked.language], timeZone };
  const today = dayOf(work.options.now(), timeZone);
  const { heading, sections } =
    asked.task === undefined
      ? await recallPeriod(work, { from: asked.from ?? addDays(today, -1), to: asked.to ?? today }, voice)
      : await recallTask(await work.projects.task(asked.task), voice);

  const told = sections.filter(({ items }) => items.length > 0);
  const lists = told.map(({ heading, items }) =>
    [heading, ...items.map(({ text }) => `- ${text.replaceAll('\n', '\n  ')}`)].filter(Boolean).join('\n'),
  );
  return { heading, sections: told, text: [heading, ...lists].join('\n\n') };
}

type Span = ReturnType<typeof spanOf>;

/** A longer list is no longer read. The latest are told, and the rest counted. */
const mostTasks = 100;

/** Every project's work in some local days, sorted by how each task stands now. */
async function recallPeriod(
  work: Work,
  days: { from: string; to: string },
  voice: RecallLocale,
): Promise<Omit<Recall, 'text'>> {
  const { words } = voice;
  const span = spanOf(days.from, days.to, voice.timeZone);
  const worked = (await work.projects.all()).flatMap((project) => workedOn(project, span));
  const latest = worked.sort((a, b) => a.task.touchedAt - b.task.touchedAt).slice(-mostTasks);
  const parts = groupBy(
    latest.map((context) => digestItem(context, span, voice)),
    ({ part }) => part,
  );
  const rest =
    worked.length === 0
      ? words.nothing
      : worked.length > latest.length && `+${worked.length - latest.length}`;

  const format = new Intl.DateTimeFormat(words.locale, { timeZone: 'UTC', dateStyle: 'full' });
  return {
    heading: format.formatRange(Date.parse(days.from), Date.parse(days.to)),
    sections: [
      ...(['done', 'inProgress', 'blocked'] as const).map((part) => ({
        heading: words.headings[part],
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

function digestItem(context: TaskContext, span: Span, { words }: RecallLocale) {
  const { task, project } = context;
  const { runs, need, currentRun, changes } = summariseTask(context);
  const failed = runs.find(({ number }) => number === currentRun)?.standing === 'failed';
  const blocker = need && need.kind !== 'unread' && need.kind !== 'findings' ? need : undefined;
  const agents = [...new Set(runs.map(({ agentName }) => agentName))];
  const news = blocker
    ? `${words.headings.waits} ${describeNeed(blocker, words)}`
    : lastAnswer(context, span.before);
  const text = `${labelOf(task)} (${[project.entry().name, ...agents].join(', ')})${news ? `: ${oneLine(news, 200)}` : ''}`;
  return {
    part: task.status !== 'open' ? 'done' : blocker || failed ? 'blocked' : 'inProgress',
    item: { text, task: task.number, hasChanges: changes !== undefined },
  };
}

interface RecallLocale {
  words: Phrasebook;
  timeZone: string;
}

const mostFiles = 20;

async function recallTask(context: TaskContext, voice: RecallLocale): Promise<Omit<Recall, 'text'>> {
  const { project, task } = context;
  const { words } = voice;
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
    heading: `${labelOf(task)} · ${project.entry().name} · ${words.status[task.status]}`,
    sections: [
      { heading: words.headings.goal, items: [goal] },
      section(
        words.headings.runs,
        runs.length > 0 ? runs.map((each) => describeRun(each, voice)) : [words.notStarted],
      ),
      section(words.headings.answer, [answer && visible(cut(answer.trim(), 1500))]),
      section(words.headings.files, [
        ...named.slice(0, mostFiles),
        named.length > mostFiles && `+${named.length - mostFiles}`,
      ]),
      section(words.headings.waits, [need && describeNeed(need, words)]),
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

function describeNeed({ kind, text }: Need, words: Phrasebook): string {
  return kind === 'unread' || kind === 'findings' ? words.need[kind] : `${words.need[kind]}: ${text}`;
}

function describeRun(run: RunSummary, { words, timeZone }: RecallLocale): string {
  const when = new Intl.DateTimeFormat(words.locale, {
    timeZone,
    dateStyle: 'medium',
    timeStyle: 'short',
  }).format(run.since);
  return [
    run.agentName,
    words.role[run.role],
    words.standing[run.standing],
    words.turns(run.turnCount),
    when,
  ].join(' · ');
}
