import * as z from 'zod';
import { RuleScope } from '../../model/rule';
import { Channel, Count, Id, Ordinal, Time } from '../../model/values';
import { Nothing, operation } from './operation';

export const RuleSummary = z.object({
  /** That of the approval which was answered with "always". */
  id: Id,
  task: Ordinal,
  title: z.string(),
  scope: RuleScope,
  /** `scope` in words. */
  covers: z.string(),
  createdAt: Time,
  channel: Channel,
  /** How many requests it has answered. Each is in the task's approvals, with `answered.rule`. */
  applied: Count,
});
export type RuleSummary = z.infer<typeof RuleSummary>;

/** Only `approval.answer` makes a rule, and no agent may call that. */
export const ruleOperations = {
  /** The rules of one task, or of all, oldest first. */
  'rule.list': operation({ task: Ordinal.optional() }, z.array(RuleSummary), ['untrusted', 'run', 'remote']),
  'rule.revoke': operation({ rule: Id }, Nothing, ['remote']),
};
