import { ThemeColor, ThemeIcon } from 'vscode';
import type { CheckMark, Need, TaskSummary, Waiting } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import type { Severity } from '../../model/finding';
import type { PullRequestSummary } from '../../model/forge';
import { isBusy, type Standing } from '../../model/session';
import { currentRun } from './subject';

type Look = [icon: string, colour?: string];

/** No two standings differ by colour alone. */
const standingIcons: Record<Standing, Look> = {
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

const waitingIcons: Record<Waiting['state'], Look> = {
  proposed: ['lightbulb'],
  written: ['note'],
  queued: ['watch', 'charts.blue'],
  held: ['warning', 'list.warningForeground'],
  scheduled: ['calendar'],
  paused: ['debug-pause', 'descriptionForeground'],
};

const checkIcons: Record<CheckMark['state'], Look> = {
  running: ['loading~spin'],
  passed: ['check', 'testing.iconPassed'],
  failed: ['close', 'testing.iconFailed'],
  stale: ['history', 'descriptionForeground'],
};

function icon([id, colour]: Look): ThemeIcon {
  return new ThemeIcon(id, colour ? new ThemeColor(colour) : undefined);
}

export function standingIcon(standing: Standing): ThemeIcon {
  return icon(standingIcons[standing]);
}

export function checkIcon({ state }: CheckMark): ThemeIcon {
  return icon(checkIcons[state]);
}

export function pullRequestIcon({ state, checks }: PullRequestSummary): ThemeIcon {
  if (state === 'merged') return icon(['git-merge', 'charts.purple']);
  if (state === 'closed') return icon(['git-pull-request-closed', 'descriptionForeground']);
  const colours = { pending: undefined, passed: 'testing.iconPassed', failed: 'testing.iconFailed' };
  return icon(['git-pull-request', checks && colours[checks]]);
}

export function taskIcon(task: TaskSummary): ThemeIcon {
  if (task.status !== 'open') return new ThemeIcon(task.status === 'done' ? 'pass' : 'archive');
  if (task.waiting) return icon(waitingIcons[task.waiting.state]);
  const busy = task.runs.find(({ standing }) => isBusy(standing));
  const needed = task.need && needStandings[task.need.kind];
  if (needed && !(busy && needed === 'unread')) return standingIcon(needed);
  const run = busy ?? currentRun(task);
  return run ? standingIcon(run.standing) : new ThemeIcon('note');
}

export function severityIcon({ severity }: FindingRecord): ThemeIcon {
  const looks: Record<Severity, Look> = {
    high: ['error', 'problemsErrorIcon.foreground'],
    medium: ['warning', 'problemsWarningIcon.foreground'],
    low: ['info', 'problemsInfoIcon.foreground'],
  };
  return icon(severity ? looks[severity] : ['comment']);
}
