import type { Language } from '../../contract/language';
import { FindingRecord, MessageRecord, type TaskRecord } from '../../contract/task-record';
import { groupBy } from '../../model/group-by';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import { totalUsage } from '../../model/usage';
import { summariseApproval } from '../approvals/list-approvals';
import { readEndlessTurns } from '../diffs/read-now';
import { linesAt } from '../findings/anchored';
import type { Held } from '../projects/open-project';
import type { Operation } from '../work';
import { runsOf } from './runs-of';
import { summariseTask } from './task-summary';

export const showTask: Operation<'task.show'> = async (work, { task, fresh }, { caller }) => {
  const held = await work.projects.task(task);
  if (fresh && caller.trusted) await readEndlessTurns(work, held);
  return recordOf(held, caller.language);
};

export async function recordOf(held: Held, language: Language = 'en'): Promise<TaskRecord> {
  const findings = await findingRecords(held);
  const { project, task } = held;
  const { store } = project;
  const taskId = task.id;
  const runs = runsOf(held);
  const turns = store.find('turn', { taskId }, { order: 'number' });
  const turnsOf = groupBy(turns, ({ runId }) => runId);
  const filesOf = groupBy(store.find('file', { taskId }), ({ turnId }) => turnId);
  const messagesOf = groupBy(
    store.find('message', { taskId }),
    ({ turnId, runId }) => turnId ?? `of run ${runId}`,
  );
  const messages = (key: string) => (messagesOf.get(key) ?? []).map(messageRecord);
  const summary = summariseTask(held, language);

  return {
    ...summary,
    goal: task.goal,
    notes: task.notes,
    projectNotes: store.get('project', project.id)?.notes ?? '',
    formerTitles: task.formerTitles,
    runs: summary.runs.map((run, at) => {
      const runId = runs[at]?.id ?? '';
      const own = turnsOf.get(runId) ?? [];
      return {
        ...run,
        sessions: store.find('session', { runId }),
        turns: own.map((turn) => ({
          ...turn,
          messages: messages(turn.id),
          files: filesOf.get(turn.id) ?? [],
        })),
        messages: messages(`of run ${runId}`),
        usage: totalUsage(own),
      };
    }),
    approvals: store.find('approval', { taskId }).map((approval) => summariseApproval(project, approval)),
    findings,
    reverts: store.find('revert', { taskId }).map(({ id, runId, appliedTo, files, createdAt, undoneAt }) => {
      const paths = files.map(({ path }) => path);
      return { id, run: numberOf(runId, runs) ?? 1, appliedTo, paths, createdAt, undoneAt };
    }),
    usage: totalUsage(turns),
  };
}

function messageRecord(message: Message): MessageRecord {
  return MessageRecord.parse({ ...message, briefed: message.preamble !== undefined });
}

/** A finding keeps its anchor only where its line exists. */
export function findingRecords(held: Held): Promise<FindingRecord[]> {
  const runs = runsOf(held);
  const records = held.project.store.find('finding', { taskId: held.task.id }).map(async (finding) => {
    const [run = 1, reviewer] = [finding.runId, finding.reviewerId].map((id) => numberOf(id, runs));
    const anchor = (await linesAt(held.project, finding)) && finding.anchor;
    return FindingRecord.parse({ ...finding, run, reviewer, anchor });
  });
  return Promise.all(records);
}

function numberOf(runId: string | undefined, runs: Run[]): number | undefined {
  return runs.find(({ id }) => id === runId)?.number;
}
