import type { Caller } from '../../contract/operations/callers';
import type { AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import { withGoal } from '../../model/title';
import { put, type Change } from '../../store/change';
import type { Held } from '../projects/open-project';
import { seenChanges } from '../tasks/mark-seen';
import { touched } from '../tasks/with-task';
import type { Work } from '../work';

/** What is to be sent, under the caller's id. */
export type Words = Pick<Message, 'id' | 'text' | 'preamble' | 'route'> & {
  /** Committed with the message, or not at all. */
  along?: Change[];
};

/** The changes that put `words` in a run's queue. Whoever writes to a run has seen what it last said. */
export function queueMessage(
  work: Work,
  held: Held,
  { run, agent, words: { along = [], ...words } }: { run: Run; agent: AgentTraits; words: Words },
  { channel }: Caller,
): Change[] {
  if (held.project.store.count('message', { runId: run.id, state: 'queued' }) >= limits.queueLength) {
    const waiting = `${limits.queueLength} messages already wait for ${agent.name}`;
    throw new DevamError('too-large', `${waiting}. Let it catch up, or cancel some.`);
  }
  const sentAt = work.setting.now();
  const state = agent.takesMessages === 'notes' ? 'noted' : 'queued';
  return [
    put('message', { ...words, taskId: run.taskId, runId: run.id, channel, state, sentAt }),
    put('task', withGoal(touched(held, sentAt), words.text)),
    ...seenChanges(held, [run]),
    ...along,
  ];
}
