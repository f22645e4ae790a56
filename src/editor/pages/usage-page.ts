import { env, l10n } from 'vscode';
import type { Spent, UsageReport } from '../../contract/operations/transfer';
import { dotted, oneLine } from '../../model/text';

/** Tables with the name last, where its length and its script cannot push a figure out of line. */
export function usageText({ from, to, total, days, agents, projects, tasks }: UsageReport): string {
  const heading = dotted(l10n.t('Usage'), [...new Set([from, to])].filter(Boolean).join(' – '));
  if (total.turns === 0) return `${heading}\n\n${l10n.t('No turn was taken.')}`;

  const groups = [
    [row(total, l10n.t('Total'))],
    agents.map((each) => row(each, each.name)),
    projects.length > 1 ? projects.map((each) => row(each, each.name)) : [],
    days.map((each) => row(each, each.day)),
    tasks.map((each) => row(each, `#${each.task} ${each.title}`)),
  ].filter((rows) => rows.length > 0);
  const head = {
    figures: [l10n.t('Turns'), l10n.t('Input'), l10n.t('Cached'), l10n.t('Output'), l10n.t('Cost')],
    name: '',
  };
  const all = [head, ...groups.flat()];
  const widths = head.figures.map((_, at) =>
    all.reduce((most, { figures }) => Math.max(most, figures[at]?.length ?? 0), 0),
  );
  const line = ({ figures, name }: typeof head) =>
    [...figures.map((figure, at) => figure.padStart(widths[at] ?? 0)), name].join('   ').trimEnd();

  return [
    heading,
    `${line(head)}\n${groups.map((rows) => rows.map(line).join('\n')).join('\n\n')}`,
    l10n.t(
      'Of {0} turns, {1} reported tokens and {2} a cost. Devam estimates neither.',
      total.turns,
      total.reported,
      total.priced,
    ),
  ].join('\n\n');
}

function row({ turns, usage }: Spent, name: string): { figures: string[]; name: string } {
  const counts = [turns, usage?.input, usage?.cached, usage?.output];
  const cost = usage?.costUsd?.toLocaleString(env.language, { style: 'currency', currency: 'USD' });
  const figures = [...counts.map((count) => count?.toLocaleString(env.language)), cost];
  return { figures: figures.map((figure) => figure ?? '–'), name: oneLine(name, 60) };
}
