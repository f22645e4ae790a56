import type { Spent, UsageReport } from '../../contract/operations/transfer';
import type { TaskRecord } from '../../contract/task-record';
import { labelOf } from '../../model/task';
import { oneLine, plural } from '../../model/text';
import type { Usage } from '../../model/turn';
import { paint } from './shell';

type Row = [label: string, usage: Usage | undefined] | [heading: string];

/** The rest are in `--json`. */
const mostRows = 14;

export function taskUsage({ number, title, usage, runs }: TaskRecord) {
  return {
    task: number,
    title,
    usage,
    runs: runs.map((run) => ({
      number: run.number,
      agent: run.agent,
      agentName: run.agentName,
      usage: run.usage,
      turns: run.turns.map((turn) => ({ number: turn.number, startedAt: turn.startedAt, usage: turn.usage })),
    })),
  };
}

export function taskUsageLines({ task, title, usage, runs }: ReturnType<typeof taskUsage>): string[] {
  const turns = runs.flatMap((run) => run.turns);
  const priced = turns.filter((turn) => turn.usage?.costUsd !== undefined).length;
  const rows = runs.flatMap((run): Row[] => [
    [`  Run ${run.number} ${oneLine(run.agentName, 30)}`, run.usage],
    ...run.turns.map((turn): Row => [`    Turn ${turn.number}`, turn.usage]),
  ]);
  return [
    ...table([[oneLine(labelOf({ number: task, title }), 44), usage], ...rows]),
    ...gaps({ turns: turns.length, reported: turns.filter((turn) => turn.usage).length, priced }),
  ];
}

export function reportLines({ from, to, total, days, projects, agents, tasks }: UsageReport): string[] {
  if (total.turns === 0) return [from || to ? 'No turn started in that period.' : 'No turns yet.'];
  const section = <T extends Spent>(heading: string, rows: T[], label: (row: T) => string): Row[] => [
    [rows.length > mostRows ? `${heading} (${mostRows} of ${rows.length})` : heading],
    ...rows.slice(0, mostRows).map((row): Row => [`  ${oneLine(label(row), 42)}`, row.usage]),
  ];
  return [
    ...table([
      [`${from ?? 'The start'} to ${to ?? 'now'}, ${plural(total.turns, 'turn')}`, total.usage],
      ...section('Projects', projects, ({ name }) => name),
      ...section('Agents', agents, ({ name }) => name),
      ...section('Tasks', tasks, ({ task, title }) => labelOf({ number: task, title })),
      ...section('Days', days.toReversed(), ({ day }) => day),
    ]),
    ...gaps(total),
  ];
}

function table(rows: Row[]): string[] {
  const line = (label: string, cells: string[]) =>
    label.padEnd(44) + cells.map((cell) => cell.padStart(14)).join('');
  const cellsOf = (usage: Usage | undefined) => [
    ...[usage?.input, usage?.cached, usage?.output].map((tokens) => tokens?.toLocaleString('en-US') ?? '–'),
    usage?.costUsd === undefined ? '–' : `$${usage.costUsd.toFixed(4)}`,
  ];
  return [
    paint('dim', line('', ['input', 'of it cached', 'output', 'cost'])),
    ...rows.map((row) => (row.length === 1 ? paint('bold', row[0]) : line(row[0], cellsOf(row[1])))),
  ];
}

/** A sum that covers only some of the turns says so. */
function gaps({ turns, reported, priced }: Spent): string[] {
  return [
    ...(reported < turns ? [`Tokens were reported for ${reported} of ${plural(turns, 'turn')}.`] : []),
    ...(priced > 0 && priced < turns
      ? [`A cost was reported for ${priced} of ${plural(turns, 'turn')}.`]
      : []),
  ].map((text) => paint('dim', text));
}
