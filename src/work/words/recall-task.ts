import { labels } from '../../contract/labels';
import type { Recall } from '../../contract/result';
import type { Need, RunSummary, TaskSummary } from '../../contract/summaries';
import {
  counted,
  joined,
  msg,
  type Phrase,
  type Text,
  type Translator,
  type WithPhrases,
} from '../../i18n/phrase';
import { labelOf } from '../../model/task';
import { cut, oneLine, visible } from '../../model/text';
import { taskChanges } from '../changes/task-changes';
import type { TaskContext } from '../core/projects';
import { summariseTask } from '../tasks/task-summary';

/** A recall is in the language of the question, which may not be the caller's. */
interface Locale {
  t: Translator;
  /** For dates. */
  tag: string;
  timeZone: string;
}

const mostFiles = 20;

/** "Where did we leave billing?" */
export async function recallTask(
  context: TaskContext,
  locale: Locale,
  facts: Text[],
): Promise<Omit<Recall, 'text'>> {
  const { project, task } = context;
  const { t } = locale;
  const summary = summariseTask(context);
  const [{ runs, waiting }, need] = [summary, needToRecall(summary)];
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
        runs.length > 0
          ? runs.map((each) => describeRun(each, locale))
          : [t`Not started yet.`, waiting && t(waiting.text)],
      ),
      section(
        '',
        facts.map((fact) => t(fact)),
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
export function lastAnswer({ project, task }: TaskContext, before?: number): string | undefined {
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

/** What a task waits for. A failed check is left out, as `factsOf` tells of it and no retry is called for. */
export function needToRecall({ need, runs, check }: WithPhrases<TaskSummary>): WithPhrases<Need> | undefined {
  const hasFailed = runs.find(({ number }) => number === need?.run)?.standing === 'failed';
  return need?.kind === 'failed' && !hasFailed && check?.passed === false ? undefined : need;
}

export function describeNeed({ kind, text }: WithPhrases<Need>): Phrase {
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
