import type { Restored } from '../../contract/operations/transfer';
import { Task } from '../../model/task';
import { put, type Change } from '../../store/change';
import type { OpenProject } from '../projects/open-project';
import { pointerTitle } from '../tidy/leads-to';
import type { Work } from '../work';
import { atRest } from './at-rest';
import { listed, listOf, type Bundle, type Listed } from './project-format';

/** A number past this would use up those of every later task. */
const highestKept = 1_000_000_000;

/** Adds exported tasks to `project` in one commit that replaces no record. `all` are the projects that can be opened. */
export function addTasks(
  work: Work,
  project: OpenProject,
  all: OpenProject[],
  { notes, tasks }: { notes: string; tasks: Bundle[] },
): Pick<Restored, 'added' | 'renumbered' | 'warnings'> {
  const { store } = project;
  const overlaps = (task: Bundle) =>
    listed.some((kind) => store.count<Listed>(kind, { id: listOf(task, kind).map(({ id }) => id) }) > 0);
  const tangled = new Set(store.count('run') > 0 ? tasks.filter(overlaps) : []);
  const warnings = [...tangled].map(
    ({ number }) => `The export's #${number} was left out: its runs are here, under another task.`,
  );
  const adding = tasks.filter((task) => !tangled.has(task));

  const numbers = newNumbers(work, all, adding);
  const providerId = adding.flatMap(({ sessions }) =>
    sessions.flatMap((session) => session.providerId ?? []),
  );
  const held = new Set(
    all.flatMap((each) =>
      each.store.pick('session', ['providerId'], { providerId }).map((session) => session.providerId),
    ),
  );
  const changes = adding.map(atRest).flatMap((task): Change[] => {
    const number = numbers.get(task.number) ?? task.number;
    // A conversation that a run here already has stays that run's alone. This copy continues from the brief.
    const sessions = task.sessions.map((session) =>
      held.has(session.providerId) ? { ...session, providerId: undefined } : session,
    );
    return [
      put('task', Task.parse({ ...task, number, ...redirectOf(task, numbers) })),
      ...listed.flatMap((kind) => listOf({ ...task, sessions }, kind).map((record) => put(kind, record))),
    ];
  });

  const own = store.get('project', project.id);
  if (own && notes && !own.notes.trim()) changes.push(put('project', { ...own, notes }));
  else if (notes && !own?.notes.includes(notes))
    warnings.push("The project has notes of its own, so the export's were not taken.");
  project.commit(undefined, changes);
  if (adding.length > 0) work.cards.reset();
  return { added: adding.length, renumbered: [...numbers].map(([from, to]) => ({ from, to })), warnings };
}

/** Where a merged task leads, by the new numbers. An export of format 1 has that only in the title. */
function redirectOf({ title, mergedInto, runs }: Bundle, numbers: Map<number, number>): Partial<Task> {
  const titled = runs.length === 0 ? /^Merged into #([1-9]\d*)$/.exec(title)?.[1] : undefined;
  const was = mergedInto ?? (titled === undefined ? undefined : Number(titled));
  if (was === undefined) return {};
  const into = numbers.get(was) ?? was;
  return { mergedInto: into, title: title === pointerTitle(was) ? pointerTitle(into) : title };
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
