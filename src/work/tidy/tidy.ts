import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../../contract/operations/callers';
import type { Tidying } from '../../contract/operations/tidy';
import { joined, msg, type Phrase, type WithPhrases } from '../../i18n/phrase';
import { always } from '../../model/approval';
import { DevamError, messageOf } from '../../model/errors';
import { labelOf } from '../../model/task';
import { refreshTotals } from '../changes/totals';
import type { TaskContext } from '../core/projects';
import { currentRun, runsOf } from '../core/run-state';
import { freshTask, mergedInto } from '../core/task-state';
import type { Work } from '../core/work';
import { spreadNews } from '../runs/sync-keeper';
import { tidyLog, type Entry } from '../tasks/tidy-log';
import { Draft } from './draft';

/** Runs `action` with both tasks' locks held. The lower number is always taken first, so two of these cannot deadlock. */
export async function withBothTasks<T>(
  work: Work,
  { insideRun }: Caller,
  [from, to]: [number, number],
  action: (from: TaskContext, to: TaskContext) => Promise<T>,
): Promise<T> {
  if (from === to) throw new DevamError('bad-input', msg`That is #${from} itself. Name another task.`);
  return work.locks.run(Math.min(from, to), () =>
    work.locks.run(Math.max(from, to), async () => {
      const [giver, receiver] = [await work.projects.task(from), await work.projects.task(to)];
      // An agent could otherwise bring its own run under another task's rules.
      if (insideRun && [giver, receiver].some(hasRules))
        throw new DevamError(
          'refused',
          msg`One of these tasks has always-allow rules, so only you can move work between them.`,
        );
      if (insideRun && !isDeepStrictEqual(giver.task.addDirs, receiver.task.addDirs))
        throw new DevamError(
          'refused',
          msg`These tasks may write in different directories, so only you can move work between them.`,
        );
      if (giver.project.id === receiver.project.id) return action(giver, receiver);
      const [one, other] = [giver.project.entry().name, receiver.project.entry().name];
      throw new DevamError(
        'bad-input',
        msg`#${from} is in ${one} and #${to} in ${other}. Work can only move within one project.`,
      );
    }),
  );
}

function hasRules({ project, task }: TaskContext): boolean {
  const approvals = project.store.find('approval', { taskId: task.id, revokedAt: null });
  return approvals.some(
    ({ answered }) => answered?.answer?.decision === 'allow' && answered.answer.choice === always,
  );
}

/** The task as it is now, which must not be a redirect. */
export function requireUnmerged(context: TaskContext): TaskContext {
  const task = freshTask(context);
  const into = mergedInto(task);
  if (into === undefined) return { ...context, task };
  throw new DevamError('conflict', msg`#${task.number} was merged into #${into}. Name that task instead.`);
}

/** Plans a change that takes work from the task `giver`, and commits it with its entry. The focus goes with its run. */
export function commitTidying(work: Work, giver: TaskContext, plan: (draft: Draft) => Entry): Entry {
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

/** Recounts both tasks' diffs, and updates their live agents' news. Call it with no lock held. */
export async function afterTidying(work: Work, entry: Entry): Promise<WithPhrases<Tidying>> {
  for (const number of [entry.from, entry.task]) {
    const context = await work.projects.findTask(number);
    if (!context) continue;
    await refreshTotals(work, context).catch((error: unknown) => {
      work.options.log.warn(`Counting a diff of task ${number}: ${messageOf(error)}`);
    });
    await spreadNews(work, context.project, context.task.id);
  }
  return describeTidying(work, entry);
}

export async function describeTidying(work: Work, entry: Entry): Promise<WithPhrases<Tidying>> {
  const isUndone = entry.undoneAt !== undefined;
  const number = isUndone ? entry.from : entry.task;
  const context = await work.projects.findTask(number);
  const label = context ? labelOf(context.task) : `#${number}`;
  return {
    ...entry,
    summary: isUndone ? msg`Undone. The work is back in ${label}.` : summaryOf(entry, label),
  };
}

function summaryOf(entry: Entry, receiver: string): Phrase {
  const { from, run = 1 } = entry;
  const [former = 1, ...followers] = Object.values(entry.numbers);
  switch (entry.kind) {
    case 'merge':
      return msg`Merged ${labelOf({ number: from, title: entry.giver.title })} into ${receiver}.`;
    case 'move':
      return joined([
        msg`Moved run ${former} of #${from} to ${receiver}, as run ${run}.`,
        followers.length > 0 && msg`Its reviews went with it.`,
        entry.emptied && msg`#${from} has no other run, and now leads there.`,
      ]);
    case 'split':
      return joined([
        msg`Split the later turns of run ${former} of #${from} into ${receiver}.`,
        entry.standIns.length > 0 && msg`The conversation went with them; #${from} continues from its brief.`,
      ]);
  }
}

/** The entry of a request that has already been done. */
export async function findTidying(work: Work, id: string): Promise<Entry | undefined> {
  return (await tidyLog(work).entries()).find((entry) => entry.id === id);
}
