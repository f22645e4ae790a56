import { l10n } from 'vscode';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import { bySeverity } from '../../model/finding';
import type { Standing } from '../../model/session';
import { dotted, oneLine, visible } from '../../model/text';

export function taskName(task: { number: number; title: string }, length?: number): string {
  return `#${task.number} ${inertLine(task.title, length)}`;
}

export function runName(run: RunSummary): string {
  const parts = {
    work: l10n.t('work'),
    review: l10n.t('review'),
    handoff: l10n.t('hand-off'),
    retry: l10n.t('retry'),
    rival: l10n.t('rival'),
  };
  return dotted(inertLine(run.agentName), parts[run.follows?.relation ?? run.role]);
}

export function tookOver(run: RunSummary): string {
  return l10n.t('{0} has taken over, in run {1}.', inertLine(run.agentName), run.number);
}

export function standingName(standing: Standing): string {
  return {
    starting: l10n.t('starting'),
    working: l10n.t('working'),
    waiting: l10n.t('waiting for you'),
    running: l10n.t('running'),
    unread: l10n.t('finished'),
    idle: l10n.t('idle'),
    failed: l10n.t('failed'),
    interrupted: l10n.t('interrupted'),
    stopped: l10n.t('stopped'),
  }[standing];
}

/** How a run stands, and what would otherwise go unnoticed. */
export function runState(run: RunSummary): string {
  const standing = standingName(run.standing);
  const outside = { watched: l10n.t('outside, watch only'), imported: l10n.t('imported') };
  return dotted(
    run.outside && outside[run.outside],
    run.standing === 'working' ? `${standing} ${age(run.since)}` : standing,
    run.unconfirmed > 0 && l10n.t('{0} unconfirmed', run.unconfirmed),
    run.held > 0 && l10n.t('{0} held', run.held),
    run.queued > 0 && l10n.t('{0} queued', run.queued),
    run.missing.length > 0 && l10n.t('signals missing'),
    run.findings > 0 && (run.findings === 1 ? l10n.t('1 finding') : l10n.t('{0} findings', run.findings)),
    run.turnCount > 0 && (run.turnCount === 1 ? l10n.t('1 turn') : l10n.t('{0} turns', run.turnCount)),
  );
}

export function lineCounts({ added, removed }: { added: number; removed: number }): string {
  return added + removed > 0 ? `+${added} −${removed}` : '';
}

export function fileCount(count: number): string {
  return count === 1 ? l10n.t('1 file') : l10n.t('{0} files', count);
}

/** At most `count` of `names`, then how many were left out. */
export function firstFew(names: string[], count: number, length?: number): string[] {
  const shown = names.slice(0, count).map((name) => inertLine(name, length));
  return names.length > count ? [...shown, l10n.t('and {0} more', names.length - count)] : shown;
}

export function age(since: number): string {
  const minutes = Math.floor((Date.now() - since) / 60_000);
  if (minutes < 1) return l10n.t('<1m');
  if (minutes < 60) return l10n.t('{0}m', minutes);
  if (minutes < 24 * 60) return l10n.t('{0}h', Math.floor(minutes / 60));
  return l10n.t('{0}d', Math.floor(minutes / (24 * 60)));
}

/** The open findings, gravest first. */
export function openOnes(findings: FindingRecord[]): FindingRecord[] {
  return findings.filter(({ state }) => state === 'open').sort(bySeverity);
}

export function severityName({ severity }: FindingRecord): string | undefined {
  return severity && { high: l10n.t('high'), medium: l10n.t('medium'), low: l10n.t('low') }[severity];
}

export function placeName({ path, line }: FindingRecord): string | undefined {
  return path && inertLine(line ? `${path}:${line}` : path);
}

export function authorName({ reviewer }: FindingRecord, task: TaskSummary): string {
  return inertLine(task.runs.find(({ number }) => number === reviewer)?.agentName ?? l10n.t('You'));
}

/**
 * `text` as it must be given to a label or a notification. The editor would draw `$(name)` as an icon and make
 * `[words](command:…)` a link, so a space of no width breaks both. The words read the same, and a second
 * pass changes nothing.
 */
export function inert(text: string): string {
  return visible(text.replace(/([$\]])\u200b\(/g, '$1(')).replace(/([$\]])\(/g, '$1\u200b(');
}

export function inertLine(text: string, length?: number): string {
  return inert(oneLine(text, length));
}
