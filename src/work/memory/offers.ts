import { inSlices } from '../../changes/change-detector';
import type { MemoryLine, MemoryOffer } from '../../contract/operations/memory';
import { rulesIn, sayTheSame, type Rule } from '../../memory/compare';
import { foldPastes } from '../../memory/pastes';
import { memoized } from '../../memory/select';
import type { Change } from '../../store/change';
import type { Store } from '../../store/store';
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

  const byTerm = await toldToOthers(store, task.id);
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

type RulesByTerm = Map<string, (Rule & { taskId: string })[]>;

/** An open page asks after each change of its task, which changes nothing of what the others were told. */
const lastRead = new WeakMap<Store, { taskId?: string; rules?: Promise<RulesByTerm> }>();

function toldToOthers(store: Store, taskId: string): Promise<RulesByTerm> {
  const last = lastRead.get(store) ?? {};
  const isOfOthers = (change: Change) =>
    (change.kind === 'message' || change.kind === 'fact') &&
    (change.type === 'remove' || change.record.taskId !== last.taskId);
  if (!lastRead.has(store))
    store.committed.add((changes) => {
      if (changes.some(isOfOthers)) last.rules = undefined;
    });
  lastRead.set(store, last);
  if (last.taskId !== taskId) last.rules = undefined;
  last.taskId = taskId;
  return (last.rules ??= readRules(store, taskId));
}

async function readRules(store: Store, except: string): Promise<RulesByTerm> {
  const latest = { order: '-inserted', limit: messagesCompared } as const;
  const fields = ['taskId', 'text', 'amendment'] as const;
  const told = [
    ...store.pick('message', fields, { state: 'delivered', fromRun: null }, latest),
    ...store.pick('fact', fields, { kind: 'remembered' }, latest),
  ];
  const byTerm: RulesByTerm = new Map();
  await inSlices(told, ({ taskId, text, amendment }) => {
    if (!taskId || taskId === except || amendment?.forgotten) return;
    for (const rule of rulesOf(amendment?.text ?? text))
      for (const term of rule.terms) {
        const rules = byTerm.get(term) ?? [];
        rules.push({ ...rule, taskId });
        byTerm.set(term, rules);
      }
  });
  return byTerm;
}
