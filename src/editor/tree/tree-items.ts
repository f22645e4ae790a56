import { parse } from 'node:path';
import {
  ThemeIcon,
  TreeItem,
  TreeItemCheckboxState,
  TreeItemCollapsibleState,
  Uri,
  type FileDecorationProvider,
} from 'vscode';
import type {
  CheckMark,
  Need,
  ProjectSummary,
  RunSummary,
  TaskSummary,
  Waiting,
} from '../../contract/summaries';
import { describePullRequest } from '../../model/forge';
import { dotted } from '../../model/text';
import { changeScheme, uriPathOf } from '../documents/change-files';
import { remarksOnFile } from '../documents/diff-tabs';
import { checkIcon, pullRequestIcon, severityIcon, standingIcon, taskIcon } from '../ui/icons';
import {
  age,
  checkState,
  findingLine,
  gaugesText,
  inert,
  inertLine,
  lineCounts,
  optionsText,
  placeName,
  runName,
  runState,
  severityName,
  standingName,
  t,
  taskName,
} from '../ui/labels';
import { action, currentRun, hasWorktree } from '../ui/subject';
import type { Node, NodeOf } from './nodes';

type Row = Omit<TreeItem, 'label' | 'description'> & {
  label: string;
  description?: string;
  spoken?: string;
};

const { Collapsed, Expanded, None } = TreeItemCollapsibleState;

/** How much of a title leaves room for the state after it, at the side bar's default width. The tooltip has it all. */
const titleBesideState = 16;

/** Tooltips are plain strings, never Markdown. `contextValue` is a list of tags that package.json's menus match. */
export function treeItem(node: Node): TreeItem {
  const { spoken, ...row } = rowOf(node);
  const label = [row.label, spoken, row.description].filter(Boolean).join(', ');
  return Object.assign(new TreeItem(row.label), row, { id: node.id, accessibilityInformation: { label } });
}

function rowOf(node: Node): Row {
  switch (node.kind) {
    case 'needs':
      return {
        label: t`Needs you`,
        description: String(node.count),
        collapsibleState: Expanded,
      };
    case 'need':
      return node.summary.need ? needRow(node.summary, node.summary.need) : taskRow(node.summary);
    case 'project':
      return { ...projectRow(node.summary), collapsibleState: node.here ? Expanded : Collapsed };
    case 'problem':
      return problemRow(node.project, node.problem);
    case 'group':
      return groupRow(node);
    case 'task':
      return node.summary.waiting ? waitingRow(node.summary, node.summary.waiting) : taskRow(node.summary);
    case 'run':
      return runRow(node);
    case 'file':
      return fileRow(node);
    case 'finding':
      return findingRow(node);
    case 'check':
      return {
        label: checkState(node.mark),
        description: node.mark.state === 'stale' ? t`files have changed` : undefined,
        iconPath: checkIcon(node.mark),
        contextValue: 'check',
        command: action('', 'devam.showCheck', { task: node.task }),
      };
    case 'pullRequest':
      return pullRequestRow(node);
    case 'step':
      return {
        label: inertLine(node.label, 200),
        iconPath: new ThemeIcon('clock'),
        command: action('', 'devam.act', { step: node.step }),
      };
    case 'more':
      return {
        label: t`Show more…`,
        command: action('', 'devam.showMore', { project: node.project, part: node.part }),
      };
  }
}

function needRow(task: TaskSummary, need: Need): Row {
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

function projectRow({ name, root, branch, problem }: ProjectSummary): Row {
  return {
    label: inertLine(name),
    description: branch && inertLine(branch),
    tooltip: lines(root, problem?.message),
    iconPath: problem ? standingIcon('failed') : new ThemeIcon(branch ? 'repo' : 'folder'),
    contextValue: tags('project', problem?.code),
  };
}

function problemRow(project: string, { code, message }: NonNullable<ProjectSummary['problem']>): Row {
  const repair = code === 'directory-missing' ? 'devam.relinkProject' : 'devam.recoverStore';
  return {
    label: inertLine(message, 300),
    tooltip: lines(message),
    iconPath: standingIcon('waiting'),
    contextValue: tags('problem', code),
    command: code === 'version' ? undefined : action('', repair, { project }),
  };
}

function groupRow({ part, count, isWorking }: NodeOf<'group'>): Row {
  const [label, icon] = (
    {
      backlog: [t`Backlog`, 'list-ordered'],
      schedules: [t`Schedules`, 'calendar'],
      history: [t`History`, 'history'],
    } as const
  )[part];
  return {
    label,
    description: String(count),
    iconPath: new ThemeIcon(icon),
    collapsibleState: part === 'history' ? Collapsed : Expanded,
    contextValue: tags(part, isWorking && 'underway'),
  };
}

/** A task of the backlog, or one with a schedule. */
function waitingRow(task: TaskSummary, waiting: Waiting): Row {
  const { state, text, after, startsAt, repeats } = waiting;
  const remark = remarkOn(waiting);
  return {
    label: taskName(task, remark ? titleBesideState : undefined),
    description: remark,
    tooltip: lines(taskName(task, 200), text),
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

function pullRequestRow({ task, pullRequest, findings }: NodeOf<'pullRequest'>): Row {
  const { number, state, checks, url, problem } = pullRequest;
  const states = {
    merged: t`merged`,
    closed: t`closed`,
    pending: t`checks run`,
    passed: t`checks pass`,
    failed: t`checks fail`,
  };
  const shown = state === 'open' ? checks : state;
  return {
    label: t`Pull request ${String(number)}`,
    description: dotted(problem && t`not up to date`, shown && states[shown]),
    tooltip: lines(t(describePullRequest(pullRequest)), problem, url),
    iconPath: pullRequestIcon(pullRequest),
    collapsibleState: findings > 0 ? Expanded : None,
    contextValue: tags('pull', findings > 0 && 'findings'),
    command: action('', 'devam.showPullRequest', { task }),
  };
}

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

function taskRow(task: TaskSummary): Row {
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

function runRow({ task, summary: run, need, hasRivals }: NodeOf<'run'>): Row {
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

const tags = (...parts: (string | false | undefined)[]) => [...new Set(parts)].filter(Boolean).join(' ');
const lines = (...parts: (string | undefined)[]) => inert(parts.filter(Boolean).join('\n'));

function fileRow({ task, run, path, file }: NodeOf<'file'>): Row {
  const status = !file.after ? t`deleted` : !file.before ? t`new` : file.renamedFrom && t`renamed`;
  const { dir, base } = parse(path);
  return {
    label: inertLine(base),
    description: dotted(lineCounts(file), status, inertLine(dir)),
    tooltip: lines(file.renamedFrom ? `${file.renamedFrom} → ${path}` : path, ...remarksOnFile(file)),
    // Only for the theme's icon of that kind of file.
    resourceUri: Uri.from({ scheme: changeScheme, path: uriPathOf(path) }),
    iconPath: ThemeIcon.File,
    contextValue: 'file',
    command: action('', 'devam.showChanges', { task, run, path }),
  };
}

function findingRow({ task, finding, record }: NodeOf<'finding'>): Row {
  const { Checked, Unchecked } = TreeItemCheckboxState;
  return {
    label: findingLine(record),
    description: placeName(record),
    spoken: severityName(record),
    tooltip: inert([dotted(severityName(record), placeName(record)), record.text].join('\n').trim()),
    iconPath: severityIcon(record),
    checkboxState: { state: record.ticked ? Checked : Unchecked, tooltip: t`Tick to send` },
    contextValue: 'finding',
    command: action('', 'devam.showFinding', { task, finding }),
  };
}
