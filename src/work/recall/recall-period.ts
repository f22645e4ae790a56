import type { Recall } from '../../contract/result';
import { groupBy } from '../../model/group-by';
import { oneLine } from '../../model/text';
import { labelOf } from '../../model/title';
import { spanOf } from '../../routing/calendar';
import type { Held, OpenProject } from '../projects/open-project';
import { summariseTask } from '../reading/task-summary';
import type { Work } from '../work';
import { lastWords, tellNeed, type Voice } from './recall-task';

type Span = ReturnType<typeof spanOf>;

/** A longer list is no longer read. The latest are told, and the rest counted. */
const mostTasks = 100;

/** Every project's work in some local days, sorted by how each task stands now. */
export async function recallPeriod(
  work: Work,
  days: { from: string; to: string },
  voice: Voice,
): Promise<Omit<Recall, 'text'>> {
  const { words } = voice;
  const span = spanOf(days.from, days.to, voice.timeZone);
  const worked = (await work.projects.all()).flatMap((project) => workedOn(project, span));
  const latest = worked.sort((a, b) => a.task.touchedAt - b.task.touchedAt).slice(-mostTasks);
  const parts = groupBy(
    latest.map((held) => tellTask(held, span, voice)),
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

function workedOn(project: OpenProject, span: Span): Held[] {
  const { store } = project;
  const ids = [
    ...store.pick('turn', ['taskId'], { startedAt: span }),
    ...store.pick('turn', ['taskId'], { endedAt: span }),
    ...store.pick('run', ['taskId'], { createdAt: span }),
  ].map(({ taskId }) => taskId);
  const closed = store.pick('task', ['id'], { status: 'done', closedAt: span }).map(({ id }) => id);
  return store.find('task', { id: [...new Set([...ids, ...closed])] }).map((task) => ({ project, task }));
}

function tellTask(held: Held, span: Span, { words }: Voice) {
  const { task, project } = held;
  const { runs, need, currentRun, changes } = summariseTask(held);
  const failed = runs.find(({ number }) => number === currentRun)?.standing === 'failed';
  const blocker = need && need.kind !== 'unread' && need.kind !== 'findings' ? need : undefined;
  const agents = [...new Set(runs.map(({ agentName }) => agentName))];
  const news = blocker ? `${words.headings.waits} ${tellNeed(blocker, words)}` : lastWords(held, span.before);
  const text = `${labelOf(task)} (${[project.entry().name, ...agents].join(', ')})${news ? `: ${oneLine(news, 200)}` : ''}`;
  return {
    part: task.status !== 'open' ? 'done' : blocker || failed ? 'blocked' : 'inProgress',
    item: { text, task: task.number, hasChanges: changes !== undefined },
  };
}
