import * as z from 'zod';
import type { AgentReport, PlanStep } from '../../model/memory';
import { checkReport } from '../checks';
import { JsonLinesFile } from '../history/json-lines-file';
import type { Item } from './protocol';
import { reminderTag } from './reminder';

const stateOf = (status: string): PlanStep['state'] =>
  status === 'completed' ? 'done' : status === 'pending' ? 'todo' : 'doing';

/** The to-do list, from `update_plan`'s arguments or from the notification that follows the call. */
export const Steps = z
  .array(z.object({ step: z.string(), status: z.string() }))
  .transform((plan): AgentReport => ({
    kind: 'steps',
    steps: plan.map(({ step, status }) => ({ text: step, state: stateOf(status) })),
  }));

/** The summary in a rollout's `compacted` record. There is none when OpenAI's server compacted, as that one is encrypted. */
export function summaryIn(message: string): AgentReport | undefined {
  const text = message.replace(/^Another language model started to solve this problem.*\n/, '').trim();
  return text ? { kind: 'summary', text } : undefined;
}

const Compacted = z.object({ type: z.literal('compacted'), payload: z.object({ message: z.string() }) });

/**
 * What a rollout says of its last compaction: the summary, which the protocol does not give, and whether the model has
 * yet to be reminded of the task.
 */
export async function readLastCompaction(rollout: string) {
  const last: { summary?: AgentReport; reminderOwed: boolean } = { reminderOwed: false };
  const take = (record: unknown) => {
    const compacted = Compacted.safeParse(record).data;
    if (compacted) last.summary = summaryIn(compacted.payload.message);
    if (compacted ?? JSON.stringify(record).includes(`"text":"<${reminderTag}>`))
      last.reminderOwed = Boolean(compacted);
  };
  const ignores = (opening: string) =>
    !opening.includes('"type":"compacted"') && !(last.reminderOwed && opening.includes('"type":"message"'));
  await new JsonLinesFile(rollout, take, ignores).read();
  return last;
}

/** The report that a finished item makes, if any. */
export function reportOf(item: Item): AgentReport | undefined {
  if (item.type === 'plan') return { kind: 'plan', text: item.text };
  if (item.type !== 'commandExecution' || item.command === undefined || item.exitCode === undefined)
    return undefined;
  return checkReport(scriptOf(item.command), item.exitCode === 0, item.aggregatedOutput ?? '');
}

/** The model's own command line, out of Codex's `/bin/bash -lc '…'`. */
function scriptOf(command: string): string {
  const quoted = /^.+? -(?:l?c|Command) (.+)$/s.exec(command)?.[1];
  const unquote = (_: string, single?: string, double = '') => single ?? double.replace(/\\(["\\$`])/g, '$1');
  return quoted?.replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"/gs, unquote) ?? command;
}
