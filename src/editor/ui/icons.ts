import { ThemeColor, ThemeIcon } from 'vscode';
import type { Need, TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import { isBusy, type Standing } from '../../model/session';
import { currentRun } from './subject';

/** No two standings differ by colour alone. */
const standingIcons: Record<Standing, [icon: string, colour?: string]> = {
  starting: ['loading~spin'],
  working: ['sync~spin', 'charts.blue'],
  waiting: ['warning', 'list.warningForeground'],
  running: ['terminal'],
  unread: ['circle-filled', 'charts.blue'],
  idle: ['circle-outline', 'charts.green'],
  failed: ['error', 'list.errorForeground'],
  interrupted: ['debug-disconnect', 'list.warningForeground'],
  stopped: ['debug-pause', 'descriptionForeground'],
};

const needStandings: Record<Need['kind'], Standing> = {
  approval: 'waiting',
  waiting: 'waiting',
  failed: 'failed',
  findings: 'unread',
  unread: 'unread',
  held: 'waiting',
};

export function standingIcon(standing: Standing): ThemeIcon {
  const [icon, colour] = standingIcons[standing];
  return new ThemeIcon(icon, colour ? new ThemeColor(colour) : undefined);
}

export function taskIcon(task: TaskSummary): ThemeIcon {
  if (task.status !== 'open') return new ThemeIcon(task.status === 'done' ? 'pass' : 'archive');
  const busy = task.runs.find(({ standing }) => isBusy(standing));
  const needed = task.need && needStandings[task.need.kind];
  if (needed && !(busy && needed === 'unread')) return standingIcon(needed);
  const run = busy ?? currentRun(task);
  return run ? standingIcon(run.standing) : new ThemeIcon('note');
}

export function severityIcon({ severity }: FindingRecord): ThemeIcon {
  if (!severity) return new ThemeIcon('comment');
  const icon = { high: 'error', medium: 'warning', low: 'info' }[severity];
  const colour = { high: 'problemsErrorIcon', medium: 'problemsWarningIcon', low: 'problemsInfoIcon' }[
    severity
  ];
  return new ThemeIcon(icon, new ThemeColor(`${colour}.foreground`));
}
