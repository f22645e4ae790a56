import type { Keeper } from '../../keeper/client/follow-keeper';
import { messageOf } from '../../model/errors';
import type { Launch } from '../../model/session';
import { recordedAgent } from '../core/agents';
import type { OpenProject } from '../core/projects';
import type { Work } from '../core/work';
import { loadMemory, type Memory } from '../memory/lines';
import { newsFor } from '../memory/news';
import { writeReminder } from '../memory/preambles';

/** A task with more lines than this has its reminder written a moment later, and once for a burst of changes. */
const mostLinesAtOnce = 100;
const reminderDelayMs = 2000;

/** For each keeper that this owner has given a reminder: the edits that it took in, and the timer of the next. */
const reminders = new WeakMap<Keeper, { edits: string; timer?: NodeJS.Timeout }>();

/** Gives a keeper the news for its agent's next prompt, the run's options, and the reminder for after a compaction. */
export async function tellKeeper(
  work: Work,
  project: OpenProject,
  launch: Launch,
  remindNow = false,
): Promise<void> {
  const { store } = project;
  const keeper = await work.keepers.of(launch.id);
  const task = store.get('task', launch.taskId);
  if (!task) return;
  const context = { project, task };
  const memory = await loadMemory(context);

  // The keeper adds what has been said since its last reminder. Only what the person did to the memory cannot wait.
  const last = reminders.get(keeper);
  const edits = editsIn(memory);
  const canWait = !remindNow && last?.edits === edits && memory.lines.length > mostLinesAtOnce;
  if (canWait) {
    const warn = (error: unknown) =>
      work.options.log.warn(`A reminder of task ${task.number}: ${messageOf(error)}`);
    last.timer ??= setTimeout(
      () => void tellKeeper(work, project, launch, true).catch(warn),
      reminderDelayMs,
    ).unref();
  } else {
    clearTimeout(last?.timer);
    reminders.set(keeper, { edits });
  }

  const compacts =
    recordedAgent(project.entry(), store.get('run', launch.runId)?.agent ?? '').takesMessages === 'signals';
  const recorded = store.get('launch', launch.id)?.recorded ?? 0;
  const reminder = compacts && !canWait ? { text: await writeReminder(context), recorded } : undefined;
  const run = store.get('run', launch.runId);
  if (!run) return;
  // While the reminder was written, the person may have remembered more, and this must not replace that news.
  const news = newsFor(project, run, reminder ? await loadMemory(context) : memory);
  await keeper.tell({ text: '', until: 0, ...news, reminder, options: run.options ?? {} });
}

function editsIn({ lines, withdrawn }: Memory): string {
  const edited = lines.filter(
    ({ kind, scope, pinned, correctedAt }) =>
      pinned || correctedAt || kind === 'remembered' || scope === 'project',
  );
  return [withdrawn, ...edited.map(({ id, correctedAt = 0 }) => `${id} ${correctedAt}`)].join();
}
