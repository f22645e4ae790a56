import { MessageRecord, type TaskRecord } from '../../contract/task-record';
import { recorded, translateAll, type WithPhrases } from '../../i18n/phrase';
import { groupBy } from '../../model/group-by';
import { inQueueOrder, type Message } from '../../model/message';
import type { Run } from '../../model/run';
import { totalUsage } from '../../model/turn';
import { checkpointOpenEndedTurns } from '../changes/running-turns';
import { noticeStaleChecks } from '../checks/stale';
import type { TaskContext } from '../core/projects';
import { runsOf } from '../core/run-state';
import { taskRows } from '../core/task-rows';
import { relatedTo } from '../core/task-state';
import type { Operation } from '../core/work';
import { findingRecords } from '../findings/anchors';
import { summariseApproval } from '../runs/list-approvals';
import { summariseTask } from './task-summary';
import { allTurns, someTurns, type TurnsWanted } from './turn-window';

const usagesOf = taskRows('turn', ['runId', 'usage']);

export const showTask: Operation<'task.show'> = async (work, { task, fresh, turns }, { caller }) => {
  const context = await work.projects.task(task);
  if (fresh && caller.trusted) {
    await checkpointOpenEndedTurns(work, context);
    await noticeStaleChecks(context.project, [context.task.id]);
  }
  return taskRecordOf(context, turns);
};

/** The record in English, for an export. */
export async function recordOf(context: TaskContext): Promise<TaskRecord> {
  return translateAll<TaskRecord>(await taskRecordOf(context), 'en');
}

async function taskRecordOf(context: TaskContext, wanted?: TurnsWanted): Promise<WithPhrases<TaskRecord>> {
  const findings = await findingRecords(context);
  const { project, task } = context;
  const { store } = project;
  const taskId = task.id;
  const runs = runsOf(context);
  const { turns, approvals, window } = wanted ? someTurns(context, runs, wanted) : allTurns(context);
  const turnId = turns.map(({ id }) => id);
  const turnsOf = groupBy(turns, ({ runId }) => runId);
  const filesOf = groupBy(store.find('file', { turnId }), (file) => file.turnId);
  const messagesOf = groupBy(
    [...store.find('message', { taskId, turnId }), ...store.find('message', { taskId, turnId: null })],
    (message) => message.turnId ?? `of run ${message.runId}`,
  );
  const usages = usagesOf(store, taskId);
  const messages = (key: string) => messagesOf.get(key) ?? [];
  const summary = summariseTask(context);

  return {
    ...summary,
    goal: task.goal,
    attachments: summary.waiting && task.attachments,
    notes: task.notes,
    projectNotes: store.get('project', project.id)?.notes ?? '',
    related: relatedTo(context),
    formerTitles: task.formerTitles,
    runs: summary.runs.map((run, at) => {
      const runId = runs[at]?.id ?? '';
      return {
        ...run,
        sessions: store.find('session', { runId }),
        turns: (turnsOf.get(runId) ?? []).map((turn) => ({
          ...turn,
          messages: messages(turn.id).map(messageRecord),
          files: filesOf.get(turn.id) ?? [],
        })),
        messages: messages(`of run ${runId}`).sort(inQueueOrder).map(messageRecord),
        usage: totalUsage(usages.filter((turn) => turn.runId === runId)),
      };
    }),
    approvals: approvals.map((approval) => summariseApproval(project, approval)),
    findings,
    reverts: store
      .find('revert', { taskId, base: null })
      .map(({ id, runId, appliedTo, files, createdAt, undoneAt }) => {
        const paths = files.map(({ path }) => path);
        return { id, run: numberOf(runId, runs) ?? 1, appliedTo, paths, createdAt, undoneAt };
      }),
    usage: totalUsage(usages),
    window,
  };
}

function messageRecord(message: Message): WithPhrases<MessageRecord> {
  const { route, because, ...record } = MessageRecord.parse({
    ...message,
    briefed: message.preamble !== undefined,
  });
  return { ...record, route: route && recorded(route), because: because && recorded(because) };
}

function numberOf(runId: string | undefined, runs: Run[]): number | undefined {
  return runs.find(({ id }) => id === runId)?.number;
}
