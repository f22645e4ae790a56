import * as z from 'zod';
import type { AgentReport, PlanStep } from '../../model/memory';
import { JsonLinesFile } from '../history/json-lines-file';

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

/** The last summary in a rollout. Codex's protocol says that it compacted, but not what it kept. */
export async function readLastSummary(rollout: string): Promise<AgentReport | undefined> {
  let message = '';
  const take = (record: unknown) =>
    void (message = Compacted.safeParse(record).data?.payload.message ?? message);
  await new JsonLinesFile(rollout, take, (opening) => !opening.includes('"type":"compacted"')).read();
  return summaryIn(message);
}
