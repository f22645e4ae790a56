import { env } from 'vscode';
import { describeGauges, describeOptions, labels, timeOf } from '../../contract/labels';
import type { CheckMark, RunSummary, TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import { languageOf } from '../../i18n/languages';
import { counted, translator } from '../../i18n/phrase';
import { bySeverity } from '../../model/finding';
import type { RunOptions } from '../../model/run';
import type { Standing } from '../../model/session';
import { dotted, oneLine, visible } from '../../model/text';

/** The editor's display language, as far as Devam speaks it. */
export const language = languageOf(env.language);
export const t = translator(language);

export function taskName(task: { number: number; title: string }, length?: number): string {
  return `#${task.number} ${inertLine(task.title, length)}`;
}

export function runName(run: RunSummary): string {
  return dotted(inertLine(run.agentName), t(labels[run.follows?.relation ?? run.role]));
}

export function optionsText(options: RunOptions | undefined): string {
  return options ? inertLine(t(describeOptions(options))) : '';
}

export function gaugesText({ gauges }: RunSummary): string | undefined {
  return gauges && t(describeGauges(gauges));
}

export function tookOver(run: RunSummary): string {
  return t`${inertLine(run.agentName)} has taken over, in run ${run.number}.`;
}

export function standingName(standing: Standing): string {
  return t(labels[standing]);
}

/** A run's state, with its counts of messages, findings and turns. */
export function runState(run: RunSummary): string {
  const standing = standingName(run.standing);
  const outside = { watched: t`outside, watch only`, imported: t`imported` };
  return dotted(
    run.outside && outside[run.outside],
    run.resumesAt
      ? t`goes on ${timeOf(run.resumesAt)}`
      : run.standing === 'working'
        ? `${standing} ${age(run.since)}`
        : standing,
    run.unconfirmed > 0 && t`${run.unconfirmed} unconfirmed`,
    run.held > 0 && t`${run.held} held`,
    run.queued > 0 && t`${run.queued} queued`,
    run.missing.length > 0 && t`signals missing`,
    run.findings > 0 && t(counted(run.findings, 'finding')),
    run.turnCount > 0 && t(counted(run.turnCount, 'turn')),
  );
}

export function checkState({ state }: CheckMark): string {
  return {
    running: t`Check is running`,
    passed: t`Check passed`,
    failed: t`Check failed`,
    stale: t`Check is stale`,
  }[state];
}

export function lineCounts({ added, removed }: { added: number; removed: number }): string {
  return added + removed > 0 ? `+${added} −${removed}` : '';
}

export function fileCount(count: number): string {
  return t(counted(count, 'file'));
}

/** At most `count` of `names`, then how many were left out. */
export function firstFew(names: string[], count: number, length?: number): string[] {
  const shown = names.slice(0, count).map((name) => inertLine(name, length));
  return names.length > count ? [...shown, t`and ${names.length - count} more`] : shown;
}

export function age(since: number): string {
  const minutes = Math.floor((Date.now() - since) / 60_000);
  if (minutes < 1) return t`<1m`;
  if (minutes < 60) return t`${minutes}m`;
  if (minutes < 24 * 60) return t`${Math.floor(minutes / 60)}h`;
  return t`${Math.floor(minutes / (24 * 60))}d`;
}

/** The open findings, most severe first. */
export function openOnes(findings: FindingRecord[]): FindingRecord[] {
  return findings.filter(({ state }) => state === 'open').sort(bySeverity);
}

/** A failed check's log follows its first words, in a fence. */
export function findingLine({ text, origin }: FindingRecord): string {
  return inertLine(origin === 'check' ? text.replace(/\n+`{3}[^]*/, '') : text, 200);
}

export function severityName({ severity }: FindingRecord): string | undefined {
  return severity && t(labels[severity]);
}

export function placeName({ path, line }: FindingRecord): string | undefined {
  return path && inertLine(line ? `${path}:${line}` : path);
}

export function authorName({ reviewer, author }: FindingRecord, task: TaskSummary): string {
  return inertLine(author ?? task.runs.find(({ number }) => number === reviewer)?.agentName ?? t`You`);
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
