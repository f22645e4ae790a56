import type { Keeper } from '../../keeper/client/follow-keeper';
import { hasCode, messageOf } from '../../model/errors';
import type { Launch } from '../../model/session';
import type { Change } from '../../store/change';
import type { Store } from '../../store/store';
import { recordedAgent } from '../core/agents';
import type { OpenProject } from '../core/projects';
import type { Work } from '../core/work';
import { isReport, loadMemory, type Memory } from '../memory/lines';
import { newsFor } from '../memory/news';
import { writeReminder } from '../memory/preambles';

/** A task with more lines than this has its reminder written a moment later, and once for a burst of changes. */
const mostLinesAtOnce = 100;
const reminderDelayMs = 2000;

/** For each keeper that this owner has told: the memory as it was then, and the timer of its next reminder. */
const told = new WeakMap<Keeper, { memory: Memory; edits: number; timer?: NodeJS.Timeout }>();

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
  const edits = editsOf(store).count;
  const last = told.get(keeper);
  let reminder;
  let memory;

  // The keeper adds what has been said since its last reminder. Only what the person did to the memory cannot wait.
  if (!remindNow && last?.edits === edits && last.memory.lines.length > mostLinesAtOnce) {
    memory = last.memory;
    last.timer ??= setTimeout(() => {
      tellKeeper(work, project, launch, true).catch((error: unknown) => {
        // A session that has ended meanwhile needs none.
        if (!hasCode(error, 'conflict'))
          work.options.log.warn(`A reminder of task ${task.number}: ${messageOf(error)}`);
      });
    }, reminderDelayMs).unref();
  } else {
    clearTimeout(last?.timer);
    const { agent = '' } = store.get('run', launch.runId) ?? {};
    const recorded = store.get('launch', launch.id)?.recorded ?? 0;
    if (recordedAgent(project.entry(), agent).takesMessages === 'signals')
      reminder = { text: await writeReminder(context), recorded };
    memory = await loadMemory(context);
    told.set(keeper, { memory, edits });
  }

  const run = store.get('run', launch.runId);
  if (!run) return;
  await keeper.tell({
    text: '',
    until: 0,
    ...newsFor(project, run, memory),
    reminder,
    options: run.options ?? {},
  });
}

const editCounts = new WeakMap<Store, { count: number }>();

/** Counts the commits that remember, pin, correct or forget a line, from the first time that it is asked. */
function editsOf(store: Store): { count: number } {
  const known = editCounts.get(store);
  if (known) return known;
  const edits = { count: 0 };
  editCounts.set(store, edits);
  store.committed.add((changes) => (edits.count += Number(changes.some(editsMemory))));
  return edits;
}

function editsMemory(change: Change): boolean {
  if (change.type === 'remove') return change.kind === 'fact';
  if (change.kind === 'fact' && !isReport(change.record)) return true;
  return 'amendment' in change.record && change.record.amendment !== undefined;
}
