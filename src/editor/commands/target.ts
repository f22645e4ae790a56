import { window } from 'vscode';
import type { ProjectSummary, TaskSummary } from '../../contract/summaries';
import { hasCode } from '../../model/errors';
import { activeSubject } from '../active-task';
import { requireFolder } from '../connection/workspace';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { inertLine, t } from '../ui/labels';
import { answered, nothingToDo } from '../ui/notifications';
import { accepted, pickIfSeveral, taskRow } from '../ui/rows';
import { currentRun, type Subject, type Target } from '../ui/subject';

/**
 * The task that a command was given, else the one that the person is looking at, else their pick. A task that the command
 * does not `fit` is passed over.
 */
export async function targetOf(
  services: Services,
  subject: Subject,
  fits: (task: TaskSummary) => boolean = () => true,
): Promise<Target> {
  const { devam, activeTask } = services;
  const runOf = (task: TaskSummary, run: number | undefined) =>
    task.runs.find(({ number }) => number === run);
  if (subject.task) {
    const task = await devam.call('task.summary', { task: subject.task });
    return { task, run: runOf(task, subject.run) };
  }

  // Read first: as the palette closes, a terminal takes a moment to report that it has the keyboard back.
  const [only, another] = await devam.call('task.list', { part: 'all', limit: 2 });
  const { inSight } = activeTask;

  const active = subject.lostRow ? undefined : activeSubject(inSight);
  const task = await findTask(services, active);
  if (task && fits(task))
    return { task, [active === inSight.row ? 'run' : 'shown']: runOf(task, active?.run) };

  if (only && !another && fits(only)) return { task: only };

  return { task: await pickTask(services, { fits, likely: await likelyTasks(services) }) };
}

/** The tasks in sight, the active one first, then the one in focus. */
export async function likelyTasks(services: Services): Promise<TaskSummary[]> {
  const { focus } = await services.devam.call('overview', {});
  const { inSight } = services.activeTask;
  const subjects = [activeSubject(inSight), inSight.tab, inSight.terminal?.subject, inSight.row];
  const tasks = [...(await Promise.all(subjects.map((subject) => findTask(services, subject)))), focus?.task];
  return [...new Map(tasks.flatMap((task) => (task ? [[task.number, task] as const] : []))).values()];
}

/** Undefined when the task has been deleted. */
async function findTask({ devam }: Services, { task }: Subject = {}): Promise<TaskSummary | undefined> {
  if (!task) return undefined;
  return devam.call('task.summary', { task }).catch((error: unknown) => {
    if (hasCode(error, 'not-found')) return undefined;
    throw error;
  });
}

interface Wanted {
  fits: (task: TaskSummary) => boolean;
  /** Listed first. */
  likely?: TaskSummary[];
  project?: string;
  title?: string;
  /** Said when no task fits. */
  none?: string;
}

const listedAtFirst = 200;

/** Lists live and recent tasks. Typing also searches all the others. */
export async function pickTask(
  { devam, errors }: Services,
  { fits, likely = [], project, title, none }: Wanted,
): Promise<TaskSummary> {
  // Rows are only ever added: VS Code reports a choice by position, even one made in the previous list.
  const listed = new Map<number, TaskSummary>();
  const rowsWith = (tasks: TaskSummary[], found: TaskSummary[] = []) => {
    for (const task of tasks) {
      if (task.project.id === (project ?? task.project.id) && fits(task)) listed.set(task.number, task);
    }
    return [...listed.values()].map((task) => {
      return { ...taskRow(task), task, alwaysShow: found.some(({ number }) => number === task.number) };
    });
  };
  const list = (part: 'recent' | 'all') => devam.call('task.list', { project, part, limit: listedAtFirst });
  const [{ live }, recent, newest] = await Promise.all([
    devam.call('overview', {}),
    list('recent'),
    list('all'),
  ]);
  const items = rowsWith([...likely, ...live, ...recent, ...newest]);
  if (items.length === 0) nothingToDo(none ?? t`There is no task to do that with.`);

  const pick = window.createQuickPick<(typeof items)[number]>();
  Object.assign(pick, { title, placeholder: t`Which task?`, matchOnDescription: true, items });
  const find = coalesced(async () => {
    const words = pick.value;
    const found = words.trim() ? await devam.call('task.find', { words }) : [];
    if (words === pick.value) pick.items = rowsWith(found, found);
  });
  pick.onDidChangeValue(() => errors.quietly(find()));
  const [chosen] = await answered(accepted(pick));
  return chosen.task;
}

/** The project that a command was given, else the one that it fits, else the person's pick. */
export async function pickProject(
  { devam }: Services,
  subject: Subject,
  fits: (project: ProjectSummary) => boolean,
): Promise<ProjectSummary> {
  const { projects } = await devam.call('overview', {});
  const fitting = projects.filter((project) =>
    subject.project ? project.id === subject.project : fits(project),
  );
  if (fitting.length === 0) nothingToDo(t`No project needs that.`);
  const rows = fitting.map((project) => ({
    project,
    label: inertLine(project.name),
    description: inertLine(project.root),
  }));
  return (await pickIfSeveral(rows, t`Which project?`)).project;
}

/** The project that a command was given, else this window's, else the person's pick. */
export async function projectHere(services: Services, subject: Subject): Promise<ProjectSummary> {
  const { projects } = await services.devam.call('overview', {});
  if (projects.length === 0) nothingToDo(t`There is no project yet. Open a folder first.`);
  const here = new Set(services.devam.projects.values());
  return pickProject(services, subject, ({ id }) => here.size === 0 || here.has(id));
}

/** A project's folder in this window, else its root. */
export function folderOf({ devam, overview }: Services, project: string | undefined): string | undefined {
  const here = [...devam.projects].find(([, id]) => id === project)?.[0];
  return here ?? overview.current?.projects.find(({ id }) => id === project)?.root;
}

/** Where a task's files are now: its current run's directory, else its project's folder. */
export function directoryOf(services: Services, task: TaskSummary): string {
  const run = currentRun(task);
  return run && !run.worktreeRemoved ? run.directory : requireFolder(folderOf(services, task.project.id));
}
