import { TreeItemCollapsibleState, Uri, type FileDecorationProvider, type TreeItem } from 'vscode';
import { timeOf } from '../../contract/labels';
import type { CheckMark, Need, RunSummary, TaskSummary, Waiting } from '../../contract/summaries';
import { dotted } from '../../model/text';
import { standingIcon, taskIcon } from '../ui/icons';
import {
  age,
  checkState,
  gaugesText,
  inert,
  inertLine,
  lineCounts,
  optionsText,
  runName,
  runState,
  standingName,
  t,
  taskName,
} from '../ui/labels';
import { action, currentRun, hasWorktree } from '../ui/subject';
import type { NodeOf } from './nodes';

export type Row = Omit<TreeItem, 'label' | 'description'> & {
  label: string;
  description?: string;
  spoken?: string;
};

const { Collapsed, Expanded, None } = TreeItemCollapsibleState;

/** How much of a title leaves room for the state after it, at the side bar's default width. The tooltip has it all. */
const titleBesideState = 16;

export function taskRow(task: TaskSummary): Row {
  const run = currentRun(task);
  const working = task.runs.find(({ standing }) => standing === 'working');
  const busyRun = working ?? task.runs.find(({ outside }) => outside === 'watched');
  const status = { open: undefined, done: t`done`, archived: t`archived` }[task.status];
  const unconfirmed = task.runs.some((each) => each.unconfirmed > 0) && t`message unconfirmed`;
  const check = task.check && checkState(task.check);
  const live = task.runs.some(({ launch }) => launch);
  const state = dotted(unconfirmed, busyRun && runState(busyRun));
  return {
    label: taskName(task, state ? titleBesideState : undefined),
    description: dotted(status, state, task.changes && lineCounts(task.changes)),
    spoken: dotted(!status && !busyRun && run && standingName(run.standing), check),
    resourceUri: badgeFor(task.check),
    tooltip: lines(
      taskName(task, 200),
      ...task.runs.map((each) => dotted(runName(each), runState(each))),
      check,
      ...(task.addDirs ?? []),
    ),
    iconPath: taskIcon(task),
    collapsibleState: task.runs.length === 0 ? None : live ? Expanded : Collapsed,
    contextValue: taskTags(task),
    command: action('', 'devam.openTask', { task: task.number }),
  };
}

export function needRow(task: TaskSummary, need: Need): Row {
  return {
    label: taskName(task, titleBesideState),
    description: dotted(inertLine(need.text), age(need.since)),
    tooltip: lines(taskName(task), task.project.name, need.text),
    iconPath: taskIcon(task),
    contextValue: taskTags(task),
    command: action('', need.kind === 'held' ? 'devam.showUnsent' : 'devam.showRun', {
      task: task.number,
      run: need.run,
    }),
  };
}

/** A task of the backlog, or one with a schedule. */
export function waitingRow(task: TaskSummary, waiting: Waiting): Row {
  const { state, text, after, startsAt, repeats } = waiting;
  const remark = remarkOn(waiting);
  return {
    label: taskName(task, remark ? titleBesideState : undefined),
    description: remark,
    tooltip: lines(taskName(task, 200), text, repeats && t`repeats at "${repeats.cron}"`),
    iconPath: taskIcon(task),
    contextValue: tags(
      'later',
      `is_${state}`,
      (startsAt ?? repeats) ? 'timed' : 'ordered',
      repeats && 'repeats',
      after !== undefined && 'follows',
    ),
    command: action('', 'devam.openTask', { task: task.number }),
  };
}

/** The row has room for a few words. That a task is written down is what its place in the tree says already. */
function remarkOn({ state, text, after, startsAt }: Waiting): string | undefined {
  if (state === 'written') return after ? t`after #${after}` : undefined;
  const days = ((startsAt ?? 0) - Date.now()) / 86_400_000;
  return state === 'scheduled' && startsAt && days > 0 && days < 6
    ? t(timeOf(startsAt))
    : inertLine(text, 200);
}

export function runRow({ task, summary: run, need, hasRivals }: NodeOf<'run'>): Row {
  const hasFiles = run.role === 'work' && run.fileCount > 0;
  return {
    label: runName(run),
    description: dotted(
      runState(run),
      optionsText(run.options),
      hasRivals && lineCounts(run),
      run.applied && t`applied`,
      run.worktree && inertLine(run.worktree.branch),
    ),
    tooltip: lines(
      dotted(t`Run ${run.number}`, runName(run), runState(run)),
      optionsText(run.options),
      gaugesText(run),
      run.check && checkState(run.check),
      run.directory,
      run.preview,
      run.detail,
      ...run.missing,
    ),
    spoken: hasRivals ? run.check && checkState(run.check) : undefined,
    resourceUri: badgeFor(hasRivals ? run.check : undefined),
    iconPath: standingIcon(run.standing),
    collapsibleState: hasFiles ? Collapsed : run.role === 'review' && run.findings > 0 ? Expanded : None,
    contextValue: tags('run', need?.kind, hasRivals && 'rivals', ...runTags(run)),
    command: action('', 'devam.showRun', { task, run: run.number }),
  };
}

function taskTags(task: TaskSummary): string {
  return tags(
    'task',
    task.status,
    task.need?.kind,
    task.check && 'checked',
    new Set(task.runs.map(({ directory }) => directory)).size > 1 && 'rivals',
    ...task.runs.flatMap(runTags),
  );
}

function runTags(run: RunSummary): (string | false)[] {
  return [
    'started',
    run.launch !== undefined && 'live',
    run.standing === 'working' && 'working',
    run.queued + run.held > 0 && 'unsent',
    run.resumesAt !== undefined && 'limited',
    run.fileCount > 0 && 'changed',
    run.findings > 0 && 'findings',
    run.role === 'review' && 'reviewed',
    hasWorktree(run) && 'worktree',
    run.preview !== undefined && 'preview',
    run.logIn === true && 'loggedOut',
  ];
}

export const tags = (...parts: (string | false | undefined)[]) =>
  [...new Set(parts)].filter(Boolean).join(' ');
export const lines = (...parts: (string | undefined)[]) => inert(parts.filter(Boolean).join('\n'));

const checkScheme = 'devam-check';

function badgeFor(check: CheckMark | undefined): Uri | undefined {
  return check && Uri.from({ scheme: checkScheme, path: check.state });
}

/** A badge stays in sight at the row's right edge, however long the title is. */
export const checkBadges: FileDecorationProvider = {
  provideFileDecoration({ scheme, path }) {
    const badge = { running: '…', passed: '✓', failed: '✗', stale: '~' }[path];
    return scheme === checkScheme ? { badge } : undefined;
  },
};
