import type { RunSummary, TaskSummary } from '../../src/contract/summaries';
import type { MessageRecord, RunRecord, TaskRecord } from '../../src/contract/task-record';
import { dotted, oneLine } from '../../src/model/text';
import type { Usage } from '../../src/model/turn';
import type { Channel } from '../../src/model/values';
import type { Words } from './words';

/** "Codex · review", with its number where the task has another run of that name. */
export function runName(words: Words, run: RunSummary, runs: RunSummary[]): string {
  const nameOf = ({ agentName, follows, role }: RunSummary) =>
    dotted(agentName, words.part[follows?.relation ?? role]);
  const shared = runs.filter((other) => nameOf(other) === nameOf(run)).length > 1;
  return dotted(nameOf(run), shared && words.run(run.number));
}

/** "Codex reviewing", or "Claude Code waiting for you, Codex working". */
export function standingLine(words: Words, task: TaskSummary): string {
  const stateOf = ({ role, standing }: RunSummary) =>
    role === 'review' && standing === 'working' ? words.reviewing : words.standing[standing];
  return (
    leadingRuns(task)
      .map((run) => `${run.agentName} ${stateOf(run)}`)
      .join(', ') || words.page.notStarted
  );
}

/** A chat service has the same name in every language. */
export function channelName(words: Words, channel: Channel): string {
  const names: Partial<Record<Channel, string>> = words.channel;
  return names[channel] ?? channel.charAt(0).toUpperCase() + channel.slice(1);
}

/** A message on one line. One with no words of the person's is named for what Devam sent. */
export function headline(words: Words, { id, text, route }: MessageRecord, run: RunRecord): string {
  if (text.trim()) return oneLine(text, 300);
  if (run.role === 'work') return words.message.wordless(route);
  const first = run.turns[0]?.messages[0]?.id ?? id;
  return first === id ? words.message.reviewRequest : words.message.recheckRequest;
}

/** The start of an answer on one line, without Markdown's marks. */
export function gist(answer: string): string {
  return oneLine(answer.slice(0, 2000).replace(/^```.*|\*\*|`|^(#+|-|>) |\|[-:| ]{3,}/gm, ''), 200);
}

/** The time of day, with as much of the date as differs from today's. */
export function moment({ locale }: Words, time: number): string {
  const [then, now] = [new Date(time), new Date()];
  return then.toLocaleString(locale, {
    hour: 'numeric',
    minute: '2-digit',
    ...(then.toDateString() !== now.toDateString() && { month: 'short', day: 'numeric' }),
    ...(then.getFullYear() !== now.getFullYear() && { year: 'numeric' }),
  });
}

export function dollars({ locale }: Words, amount: number): string {
  return amount.toLocaleString(locale, {
    style: 'currency',
    currency: 'USD',
    maximumFractionDigits: amount < 0.01 ? 4 : 2,
  });
}

export function usageLine(words: Words, { input, output, costUsd }: Usage): string {
  const short = (amount: number) => amount.toLocaleString(words.locale, { notation: 'compact' });
  return dotted(
    words.usage.short(short(input), short(output)),
    costUsd !== undefined && dollars(words, costUsd),
  );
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

/** The last thing that an agent answered, unless the task's findings say the same. */
export function latestAnswer({ runs, findings }: TaskRecord) {
  return runs
    .flatMap((run) => {
      const turn = run.turns.findLast(({ answer }) => answer);
      if (!turn?.answer) return [];
      const listed = findings.some(
        ({ reviewer, createdAt }) => reviewer === run.number && createdAt >= turn.startedAt,
      );
      return listed ? [] : { run, turn, answer: turn.answer, at: turn.endedAt ?? turn.startedAt };
    })
    .sort((a, b) => b.at - a.at)[0];
}
