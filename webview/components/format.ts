import { describeCost, describeGauges, describeOptions, labels } from '../../src/contract/labels';
import type { RunSummary, TaskSummary } from '../../src/contract/summaries';
import type { MessageRecord, RunRecord } from '../../src/contract/task-record';
import { counted, recorded } from '../../src/i18n/phrase';
import { dotted, oneLine } from '../../src/model/text';
import type { Usage } from '../../src/model/turn';
import type { Channel } from '../../src/model/values';
import { language, t } from './i18n';

/** "Codex · review", with its number where the task has another run of that name. */
export function runName(run: RunSummary, runs: RunSummary[]): string {
  const nameOf = ({ agentName, follows, role }: RunSummary) =>
    dotted(agentName, t(labels[follows?.relation ?? role]));
  const shared = runs.filter((other) => nameOf(other) === nameOf(run)).length > 1;
  return dotted(nameOf(run), shared && t`run ${run.number}`);
}

/** "Codex reviewing", or "Claude Code waiting for you, Codex working". */
export function standingLine(task: TaskSummary): string {
  const stateOf = ({ role, standing, resumesAt }: RunSummary) => {
    if (resumesAt && standing !== 'waiting') return t`waiting for its limit to reset`;
    return role === 'review' && standing === 'working' ? t`reviewing` : t(labels[standing]);
  };
  return (
    leadingRuns(task)
      .map((run) => `${run.agentName} ${stateOf(run)}`)
      .join(', ') || t`not started`
  );
}

/** "opus · high · plan · context 62% full", or nothing for a run with default options that reports no gauges. */
export function runFacts({ options, gauges }: RunSummary): string {
  return dotted(options && t(describeOptions(options)), gauges && t(describeGauges(gauges)));
}

/** A chat service has the same name in every language. */
export function channelName(channel: Channel): string {
  const names: Partial<Record<Channel, string>> = {
    editor: t`editor`,
    cli: t`command line`,
    terminal: t`terminal`,
    web: t`web page`,
    mcp: 'MCP',
  };
  return names[channel] ?? channel.charAt(0).toUpperCase() + channel.slice(1);
}

/** A message on one line. One with no words of the person's is named for what Devam sent. */
export function headline({ id, text, route }: MessageRecord, run: RunRecord): string {
  if (text.trim()) return oneLine(text, 300);
  if (run.role === 'work') return wordlessHeadline(route);
  const isFirst =
    run.turnCount === 0 || run.turns.some(({ number, messages }) => number === 1 && messages[0]?.id === id);
  return isFirst ? t`Asked for a review` : t`Asked to look again`;
}

/** The record says in English what a message without words carried. */
function wordlessHeadline(route = 'the brief'): string {
  const findings = /^(\d+) findings?$/.exec(route)?.[1];
  if (findings) return t`Sent ${counted(Number(findings), 'finding')}`;
  return route === 'the brief' ? t`Sent the brief` : dotted('Devam', t(recorded(route)));
}

export const decisionLabels = { allow: t`Allowed`, deny: t`Denied`, choose: t`Answered` };

/** The time of day, with as much of the date as differs from today's. */
export function moment(time: number): string {
  const [then, now] = [new Date(time), new Date()];
  if (then.toDateString() === now.toDateString()) return formats.today.format(then);
  return (then.getFullYear() === now.getFullYear() ? formats.thisYear : formats.earlier).format(then);
}

/** Making a format takes far longer than using one. */
const formatWith = (date: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat(language, { hour: 'numeric', minute: '2-digit', ...date });
const formats = {
  today: formatWith({}),
  thisYear: formatWith({ month: 'short', day: 'numeric' }),
  earlier: formatWith({ year: 'numeric', month: 'short', day: 'numeric' }),
};

export function usageLine(usage: Usage): string {
  const short = (amount: number) => amount.toLocaleString(language, { notation: 'compact' });
  return dotted(t`${short(usage.input)} tokens in, ${short(usage.output)} out`, t(describeCost(usage) ?? ''));
}

export function isActive({ standing }: RunSummary): boolean {
  return standing === 'starting' || standing === 'working' || standing === 'waiting';
}

/** The runs that say how a task stands: those at work, then one that needs the person, or else the current one. */
export function leadingRuns({ runs, need, currentRun }: TaskSummary): RunSummary[] {
  const active = runs.filter((run) => isActive(run) || run.number === need?.run);
  return active.length > 0
    ? active.sort((a, b) => +isActive(b) - +isActive(a))
    : runs.filter(({ number }) => number === currentRun);
}
