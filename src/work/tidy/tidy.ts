import { DevamError, messageOf } from '../../model/errors';
import { refreshTotals } from '../diffs/totals';
import type { Held } from '../projects/open-project';
import { currentRun, runsOf } from '../reading/runs-of';
import { spreadNews } from '../sessions/catch-up';
import { freshTask } from '../tasks/with-task';
import type { Work } from '../work';
import { Draft } from './draft';
import { mergedInto } from './leads-to';
import { tidyLog, type Entry } from './tidy-log';

/** Runs `action` with both tasks' queues held. The lower number is always taken first, so two of these cannot deadlock. */
export async function withBoth<T>(
  work: Work,
  [from, to]: [number, number],
  action: (from: Held, to: Held) => Promise<T>,
): Promise<T> {
  if (from === to) throw new DevamError('bad-input', `That is #${from} itself. Name another task.`);
  return work.queue.run(Math.min(from, to), () =>
    work.queue.run(Math.max(from, to), async () => {
      const [giver, receiver] = [await work.projects.task(from), await work.projects.task(to)];
      if (giver.project.id === receiver.project.id) return action(giver, receiver);
      const names = `#${from} is in ${giver.project.entry().name} and #${to} in ${receiver.project.entry().name}`;
      throw new DevamError('bad-input', `${names}. Work can only move within one project.`);
    }),
  );
}

/** The task as it is now, unless it is only a pointer. */
export function unmerged(held: Held): Held {
  const task = freshTask(held);
  const into = mergedInto(task);
  if (into === undefined) return { ...held, task };
  throw new DevamError('conflict', `#${task.number} was merged into #${into}. Name that task instead.`);
}

/** Plans a change that takes work from the task `giver`, and commits it with its entry. The focus goes with its run. */
export function tidy(work: Work, giver: Held, plan: (draft: Draft) => Entry): Entry {
  const { project, task } = giver;
  const person = work.person.get();
  const focus = person.focus?.task === task.number ? person.focus : undefined;
  const focused = focus && (runsOf(giver).find(({ number }) => number === focus.run) ?? currentRun(giver));

  const draft = new Draft(project.store);
  const entry = plan(draft);
  const receiver = entry.undoneAt === undefined ? entry.task : entry.from;
  tidyLog(work).record(entry, () => project.commit(task, draft.changes));

  const [run, left] = [focused && project.store.get('run', focused.id), project.store.get('task', task.id)];
  if (focus && (run ? run.taskId !== task.id : !left || mergedInto(left) !== undefined))
    work.person.set({ ...person, focus: { ...focus, task: receiver, run: run?.number } });
  work.projects.changes.emit(receiver);
  return entry;
}

/** Recounts the diffs that were cut or joined, and tells live agents of their new neighbours. Hold no queue. */
export async function settle(work: Work, entry: Entry): Promise<Entry> {
  for (const number of [entry.from, entry.task]) {
    const held = await work.projects.findTask(number);
    if (!held) continue;
    await refreshTotals(work, held).catch((error: unknown) => {
      work.setting.log.warn(`Counting a diff of task ${number}: ${messageOf(error)}`);
    });
    await spreadNews(work, held.project, held.task.id);
  }
  return entry;
}

/** The entry of a request that has already been done. */
export async function repeated(work: Work, id: string): Promise<Entry | undefined> {
  return (await tidyLog(work).entries()).find((entry) => entry.id === id);
}
