import { inSlices } from '../../changes/change-detector';
import type { MemoryLine, MemoryOffer } from '../../contract/operations/memory';
import { rulesIn, sayTheSame, type Rule } from '../../memory/compare';
import { foldPastes } from '../../memory/pastes';
import { memoized } from '../../memory/select';
import type { TaskContext } from '../core/projects';

/** Only this many of the project's latest messages are compared, so that the cost does not grow with its history. */
const messagesCompared = 1500;
const linesCompared = 100;
const mostOffers = 3;

const rulesInStart = memoized((text) => rulesIn(foldPastes(text)));
const rulesOf = (text: string) => rulesInStart(text.slice(0, 2000));

/** What could be kept for the whole project: agents' proposals, and what other tasks were told as well as this one. */
export async function offersFor(
  { project: { store }, task }: TaskContext,
  lines: MemoryLine[],
): Promise<MemoryOffer[]> {
  const proposals = lines.flatMap(({ id, text, proposed }) =>
    proposed ? { text, tasks: [task.number], line: id } : [],
  );
  const own = lines
    .filter(({ scope, from, agent, about }) => scope === 'task' && !from && !agent && !about)
    .filter(({ kind }) => kind === 'said' || kind === 'goal' || kind === 'remembered')
    .slice(-linesCompared)
    .flatMap(({ text }) => rulesOf(text));
  if (own.length === 0) return proposals;

  const latest = { order: '-inserted', limit: messagesCompared } as const;
  const fields = ['taskId', 'text', 'amendment'] as const;
  const told = [
    ...store.pick('message', fields, { state: 'delivered', fromRun: null }, latest),
    ...store.pick('fact', fields, { kind: 'remembered' }, latest),
  ];
  const others: (Rule & { taskId: string })[] = [];
  await inSlices(told, ({ taskId, text, amendment }) => {
    if (taskId && taskId !== task.id && !amendment?.forgotten)
      others.push(...rulesOf(amendment?.text ?? text).map((rule) => ({ ...rule, taskId })));
  });
  const byTerm = groupByTerm(others);
  const settled: Rule[] = store
    .pick('fact', ['text'], { taskId: null })
    .flatMap(({ text }) => rulesIn(text, 0));

  const offers: MemoryOffer[] = [];
  for (const rule of own.toReversed()) {
    if (offers.length === mostOffers) break;
    // Two rules that say the same share most of their terms, and so one of any three.
    const alike = rule.terms
      .slice(0, 3)
      .flatMap((term) => byTerm.get(term) ?? [])
      .filter((other) => sayTheSame(rule, other));
    if (alike.length === 0 || settled.some((other) => sayTheSame(rule, other))) continue;
    settled.push(rule);
    const tasks = store.pick(
      'task',
      ['number'],
      { id: [task.id, ...alike.map(({ taskId }) => taskId)] },
      { order: 'number' },
    );
    offers.push({ text: rule.text, tasks: tasks.map(({ number }) => number) });
  }
  return [...proposals, ...offers];
}

function groupByTerm<Some extends Rule>(rules: Some[]): Map<string, Some[]> {
  const byTerm = new Map<string, Some[]>();
  for (const rule of rules)
    for (const term of rule.terms) {
      const group = byTerm.get(term);
      if (group) group.push(rule);
      else byTerm.set(term, [rule]);
    }
  return byTerm;
}
