import type { Spent, UsageReport } from '../../contract/operations/transfer';
import type { TaskRecord } from '../../contract/task-record';
import { counted, type Translator } from '../../i18n/phrase';
import { labelOf } from '../../model/task';
import { oneLine } from '../../model/text';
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

export function taskUsageLines(
  { task, title, usage, runs }: ReturnType<typeof taskUsage>,
  t: Translator,
): string[] {
  const turns = runs.flatMap((run) => run.turns);
  const priced = turns.filter((turn) => turn.usage?.costUsd !== undefined).length;
  const rows = runs.flatMap((run): Row[] => [
    [`  ${t`Run ${run.number}`} ${oneLine(run.agentName, 30)}`, run.usage],
    ...run.turns.map((turn): Row => [`    ${t`Turn ${turn.number}`}`, turn.usage]),
  ]);
  return [
    ...table(t, [[oneLine(labelOf({ number: task, title }), 44), usage], ...rows]),
    ...gaps(t, { turns: turns.length, reported: turns.filter((turn) => turn.usage).length, priced }),
  ];
}

export function reportLines(
  { from, to, total, days, projects, agents, tasks }: UsageReport,
  t: Translator,
): string[] {
  if (total.turns === 0) return [from || to ? t`No turn started in that period.` : t`No turns yet.`];
  const section = <T extends Spent>(heading: string, rows: T[], label: (row: T) => string): Row[] => [
    [rows.length > mostRows ? t`${heading} (${mostRows} of ${rows.length})` : heading],
    ...rows.slice(0, mostRows).map((row): Row => [`  ${oneLine(label(row), 42)}`, row.usage]),
  ];
  return [
    ...table(t, [
      [t`${from ?? t`The start`} to ${to ?? t`now`}, ${counted(total.turns, 'turn')}`, total.usage],
      ...section(t`Projects`, projects, ({ name }) => name),
      ...section(t`Agents`, agents, ({ name }) => name),
      ...section(t`Tasks`, tasks, ({ task, title }) => labelOf({ number: task, title })),
      ...section(t`Days`, days.toReversed(), ({ day }) => day),
    ]),
    ...gaps(t, total),
  ];
}

function table(t: Translator, rows: Row[]): string[] {
  const line = (label: string, cells: string[]) =>
    label.padEnd(44) + cells.map((cell) => cell.padStart(14)).join('');
  const cellsOf = (usage: Usage | undefined) => [
    ...[usage?.input, usage?.cached, usage?.output].map((tokens) => tokens?.toLocaleString('en-US') ?? '–'),
    usage?.costUsd === undefined ? '–' : `${usage.estimated ? '~' : ''}$${usage.costUsd.toFixed(4)}`,
  ];
  return [
    paint('dim', line('', [t`input`, t`of it cached`, t`output`, t`cost`])),
    ...rows.map((row) => (row.length === 1 ? paint('bold', row[0]) : line(row[0], cellsOf(row[1])))),
    ...(rows.some(([, usage]) => usage?.estimated)
      ? [paint('dim', t`~ marks an estimate from list prices. A subscription is not billed by these.`)]
      : []),
  ];
}

/** A sum that covers only some of the turns says so. */
function gaps(t: Translator, { turns, reported, priced }: Spent): string[] {
  return [
    ...(reported < turns ? [t`Tokens were reported for ${reported} of ${counted(turns, 'turn')}.`] : []),
    ...(priced > 0 && priced < turns ? [t`A cost is known for ${priced} of ${counted(turns, 'turn')}.`] : []),
  ].map((text) => paint('dim', text));
}
