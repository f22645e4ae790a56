import type { Restored } from '../../contract/operations/transfer';
import { msg, type WithPhrases } from '../../i18n/phrase';
import { Task } from '../../model/task';
import { put, type Change } from '../../store/change';
import type { OpenProject } from '../core/projects';
import { redirectTitle } from '../core/task-state';
import type { Work } from '../core/work';
import { listed, listOf, type Bundle, type ExportedProject, type Listed } from './project-format';

/** A number past this would use up those of every later task. */
const highestKept = 1_000_000_000;

/** Adds exported tasks to `project` in one commit that replaces no record. `all` are the projects that can be opened. */
export function addTasks(
  work: Work,
  project: OpenProject,
  all: OpenProject[],
  { notes, facts, tasks }: ExportedProject & { tasks: Bundle[] },
): WithPhrases<Pick<Restored, 'added' | 'renumbered' | 'warnings'>> {
  const { store } = project;
  const overlaps = (task: Bundle) =>
    listed.some((kind) => store.count<Listed>(kind, { id: listOf(task, kind).map(({ id }) => id) }) > 0);
  const overlapping = new Set(store.count('run') > 0 ? tasks.filter(overlaps) : []);
  const warnings = [...overlapping].map(
    ({ number }) => msg`The export's #${number} was left out: its runs are here, under another task.`,
  );
  const adding = tasks.filter((task) => !overlapping.has(task));

  if (adding.some(({ queued }) => queued))
    warnings.push(msg`Tasks that were queued or scheduled are paused. Nothing starts until you start it.`);
  if (adding.some(({ addDirs }) => addDirs))
    warnings.push(msg`Further directories were not restored, so agents can write only in the project.`);

  const numbers = newNumbers(work, all, adding);
  const providerId = adding.flatMap(({ sessions }) =>
    sessions.flatMap((session) => session.providerId ?? []),
  );
  const taken = new Set(
    all.flatMap((each) =>
      each.store.pick('session', ['providerId'], { providerId }).map((session) => session.providerId),
    ),
  );
  const changes = adding.map(withNothingRunning).flatMap((task): Change[] => {
    const number = numbers.get(task.number) ?? task.number;
    // A conversation that a run here already has stays that run's alone. This copy continues from the brief.
    const sessions = task.sessions.map((session) =>
      taken.has(session.providerId) ? { ...session, providerId: undefined } : session,
    );
    return [
      put('task', Task.parse({ ...task, number, ...redirectOf(task, numbers) })),
      ...listed.flatMap((kind) => listOf({ ...task, sessions }, kind).map((record) => put(kind, record))),
    ];
  });

  // A line that is already here may have been corrected or forgotten since.
  changes.push(...facts.flatMap((fact) => (store.get('fact', fact.id) ? [] : put('fact', fact))));
  const own = store.get('project', project.id);
  if (own && notes && !own.notes.trim()) changes.push(put('project', { ...own, notes }));
  else if (notes && !own?.notes.includes(notes))
    warnings.push(msg`The project has notes of its own, so the export's were not taken.`);
  project.commit(undefined, changes);
  return { added: adding.length, renumbered: [...numbers].map(([from, to]) => ({ from, to })), warnings };
}

/** Where a merged task leads, by the new numbers. An export of format 1 has that only in the title. */
function redirectOf({ title, mergedInto, runs }: Bundle, numbers: Map<number, number>): Partial<Task> {
  const titled = runs.length === 0 ? /^Merged into #([1-9]\d*)$/.exec(title)?.[1] : undefined;
  const was = mergedInto ?? (titled === undefined ? undefined : Number(titled));
  if (was === undefined) return {};
  const into = numbers.get(was) ?? was;
  return { mergedInto: into, title: title === redirectTitle(was) ? redirectTitle(into) : title };
}

/** The numbers of those tasks that cannot keep theirs. A store that cannot be opened may hold any that was ever given. */
function newNumbers(work: Work, all: OpenProject[], tasks: Bundle[]): Map<number, number> {
  const { catalog } = work.projects;
  const firstSure = all.length < catalog.projects().length ? catalog.reserveTaskNumbers(0) : 0;
  const wanted = tasks.map(({ number }) => number);
  const used = new Set(
    all.flatMap(({ store }) =>
      store.pick('task', ['number'], { number: wanted }).map(({ number }) => number),
    ),
  );
  const isFree = (number: number) => number >= firstSure && number <= highestKept && !used.has(number);
  catalog.raiseTaskNumber(wanted.filter(isFree).reduce((most, number) => Math.max(most, number), 0));
  const taken = wanted.filter((number) => !isFree(number));
  const first = catalog.reserveTaskNumbers(taken.length);
  return new Map(taken.map((number, index) => [number, first + index]));
}

/**
 * The task with nothing under way. No process came with it, and a file must not be able to start an agent or a check,
 * send a message, write files, or widen what an agent may do.
 */
function withNothingRunning(task: Bundle): Bundle {
  const because = String(msg`It had not been delivered when the project was exported.`);
  const changesMissing = String(msg`The turn had not ended when the project was exported.`);
  return {
    ...task,
    ...{ queued: undefined, queuedOn: undefined, untilGreen: undefined, addDirs: undefined },
    pullRequest: task.pullRequest && { ...task.pullRequest, restored: true },
    runs: task.runs.map((run) => ({
      ...run,
      resumesAt: undefined,
      checkDue: undefined,
      checkedFiles: undefined,
    })),
    reverts: task.reverts.map((revert) => ({ ...revert, pending: undefined })),
    sessions: task.sessions.map((session) => ({
      ...session,
      watchedSince: undefined,
      ...((session.state === 'starting' || session.state === 'live') && {
        state: 'stopped',
        endedAt: Math.max(task.touchedAt, session.openedAt),
        ending: { reason: 'stopped' },
      }),
    })),
    messages: task.messages.map((message) =>
      message.state === 'queued'
        ? { ...message, state: message.offeredAt === undefined ? 'held' : 'unconfirmed', because }
        : message,
    ),
    turns: task.turns.map((turn) =>
      turn.state === 'running'
        ? { ...turn, state: 'interrupted', endedAt: turn.startedAt, changesMissing }
        : turn,
    ),
    approvals: task.approvals.map((approval) =>
      approval.state === 'pending' || approval.state === 'answer-sent'
        ? { ...approval, state: 'expired', answered: undefined }
        : // A file must not be able to make a rule.
          { ...approval, revokedAt: approval.revokedAt ?? (approval.ask.always && task.touchedAt) },
    ),
  };
}
