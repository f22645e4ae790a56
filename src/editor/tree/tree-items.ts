import { parse } from 'node:path';
import { ThemeIcon, TreeItem, TreeItemCheckboxState, TreeItemCollapsibleState, Uri } from 'vscode';
import type { ProjectSummary } from '../../contract/summaries';
import { describePullRequest } from '../../model/forge';
import { dotted } from '../../model/text';
import { changeScheme, uriPathOf } from '../documents/change-files';
import { remarksOnFile } from '../documents/diff-tabs';
import { checkIcon, pullRequestIcon, severityIcon, standingIcon } from '../ui/icons';
import {
  checkState,
  findingLine,
  inert,
  inertLine,
  lineCounts,
  placeName,
  severityName,
  t,
} from '../ui/labels';
import { action } from '../ui/subject';
import type { Node, NodeOf } from './nodes';
import { lines, needRow, runRow, tags, taskRow, waitingRow, type Row } from './task-items';

const { Collapsed, Expanded, None } = TreeItemCollapsibleState;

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
        label: t`Afterwards: ${inertLine(node.label, 200)}`,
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
