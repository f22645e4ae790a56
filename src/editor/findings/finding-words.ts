import { l10n, ThemeColor, ThemeIcon } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import { bySeverity } from '../../model/finding';
import { inertLine } from '../text/inert';

/** The open findings, gravest first. */
export function openOnes(findings: FindingRecord[]): FindingRecord[] {
  return findings.filter(({ state }) => state === 'open').sort(bySeverity);
}

export function severityName({ severity }: FindingRecord): string | undefined {
  return severity && { high: l10n.t('high'), medium: l10n.t('medium'), low: l10n.t('low') }[severity];
}

export function severityIcon({ severity }: FindingRecord): ThemeIcon {
  if (!severity) return new ThemeIcon('comment');
  const icon = { high: 'error', medium: 'warning', low: 'info' }[severity];
  const colour = { high: 'problemsErrorIcon', medium: 'problemsWarningIcon', low: 'problemsInfoIcon' }[
    severity
  ];
  return new ThemeIcon(icon, new ThemeColor(`${colour}.foreground`));
}

export function placeName({ path, line }: FindingRecord): string | undefined {
  return path && inertLine(line ? `${path}:${line}` : path);
}

export function authorName({ reviewer }: FindingRecord, task: TaskSummary): string {
  return inertLine(task.runs.find(({ number }) => number === reviewer)?.agentName ?? l10n.t('You'));
}
