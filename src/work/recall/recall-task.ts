import type { Recall } from '../../contract/result';
import type { Need, RunSummary } from '../../contract/summaries';
import { cut, oneLine, visible } from '../../model/text';
import { labelOf } from '../../model/title';
import { taskChanges } from '../diffs/task-changes';
import type { Held } from '../projects/open-project';
import { summariseTask } from '../reading/task-summary';
import type { Phrasebook } from './phrasebook';

export interface Voice {
  words: Phrasebook;
  timeZone: string;
}

const mostFiles = 20;

export async function recallTask(held: Held, voice: Voice): Promise<Omit<Recall, 'text'>> {
  const { project, task } = held;
  const { words } = voice;
  const { runs, need } = summariseTask(held);
  const files = await taskChanges(held);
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
  const answer = lastWords(held);

  return {
    heading: `${labelOf(task)} · ${project.entry().name} · ${words.status[task.status]}`,
    sections: [
      { heading: words.headings.goal, items: [goal] },
      section(
        words.headings.runs,
        runs.length > 0 ? runs.map((each) => tellRun(each, voice)) : [words.notStarted],
      ),
      section(words.headings.answer, [answer && visible(cut(answer.trim(), 1500))]),
      section(words.headings.files, [
        ...named.slice(0, mostFiles),
        named.length > mostFiles && `+${named.length - mostFiles}`,
      ]),
      section(words.headings.waits, [need && tellNeed(need, words)]),
    ],
  };
}

/** What an agent of the task said last, or how it failed. `before` bounds it in time. */
export function lastWords({ project, task }: Held, before?: number): string | undefined {
  const where = {
    taskId: task.id,
    state: ['completed' as const, 'failed' as const],
    startedAt: { from: 0, before },
  };
  const turn = project.store.first('turn', where, { order: '-startedAt' });
  return turn?.failure?.message ?? turn?.answer;
}

export function tellNeed({ kind, text }: Need, words: Phrasebook): string {
  return kind === 'unread' || kind === 'findings' ? words.need[kind] : `${words.need[kind]}: ${text}`;
}

function tellRun(run: RunSummary, { words, timeZone }: Voice): string {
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
