import * as z from 'zod';
import { FileChange } from '../model/file-change';
import { Finding } from '../model/finding';
import { groupBy } from '../model/group-by';
import { Message } from '../model/message';
import { successorOf } from '../model/run';
import { Session } from '../model/session';
import { Turn, Usage } from '../model/turn';
import { Count, Id, Ordinal, Time } from '../model/values';
import { ApprovalSummary, RelatedTask, RunSummary, TaskSummary } from './summaries';

export const MessageRecord = Message.pick({
  id: true,
  channel: true,
  text: true,
  attachments: true,
  command: true,
  now: true,
  route: true,
  state: true,
  because: true,
  sentAt: true,
}).extend({
  /** Devam sent a brief, a diff or findings before the person's words. */
  briefed: z.boolean(),
});
export type MessageRecord = z.infer<typeof MessageRecord>;

export const TurnRecord = Turn.omit({
  id: true,
  taskId: true,
  runId: true,
  sessionId: true,
  active: true,
  transcript: true,
}).extend({
  messages: z.array(MessageRecord),
  files: z.array(FileChange),
});
export type TurnRecord = z.infer<typeof TurnRecord>;

export const RunRecord = RunSummary.extend({
  sessions: z.array(Session.omit({ id: true, runId: true })),
  turns: z.array(TurnRecord),
  /** Messages that belong to no turn: queued, cancelled, noted, and some unconfirmed. */
  messages: z.array(MessageRecord),
  usage: Usage.optional(),
});
export type RunRecord = z.infer<typeof RunRecord>;

export const FindingRecord = Finding.omit({ taskId: true, runId: true, reviewerId: true }).extend({
  run: Ordinal,
  /** The run that made it. Absent when the person did. */
  reviewer: Ordinal.optional(),
});
export type FindingRecord = z.infer<typeof FindingRecord>;

/** All that Devam remembers of one task. */
export const TaskRecord = TaskSummary.extend({
  goal: z.string(),
  /** What its first run will get with the goal. Afterwards they are that message's. */
  attachments: Message.shape.attachments,
  notes: z.string(),
  projectNotes: z.string(),
  /** The earlier tasks that its first agent was told of. */
  related: z.array(RelatedTask).optional(),
  formerTitles: z.array(z.string()),
  runs: z.array(RunRecord),
  approvals: z.array(ApprovalSummary),
  findings: z.array(FindingRecord),
  reverts: z.array(
    z.object({
      id: Id,
      run: Ordinal,
      /** Present when the run's worktree was applied to this checkout, and nothing was taken back. */
      appliedTo: z.string().optional(),
      paths: z.array(z.string()),
      createdAt: Time,
      undoneAt: Time.optional(),
    }),
  ),
  usage: Usage.optional(),
  /**
   * Present when only some turns were asked for. The runs then hold those that started `from` one time `until` another,
   * and always their last turn and their last with an answer. `approvals` are those turns' and the unsettled ones.
   */
  window: z
    .object({
      from: Time.optional(),
      until: Time.optional(),
      /** How many turns lie on either side. */
      earlier: Count,
      later: Count,
      /** Whether any turn of the task is unseen. */
      unseen: z.boolean(),
    })
    .optional(),
});
export type TaskRecord = z.infer<typeof TaskRecord>;

/** Findings by the run that `findings.send` takes them to. One message reaches one run. */
export function byRecipient(findings: FindingRecord[], { runs }: Pick<TaskSummary, 'runs'>) {
  const about = ({ run }: FindingRecord) => runs.find(({ number }) => number === run);
  return groupBy(findings, (finding) => successorOf(about(finding), runs));
}
