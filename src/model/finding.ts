import * as z from 'zod';
import { ContentHash } from './file-change';
import { Id, Ordinal, Time } from './values';

export const Severity = z.enum(['high', 'medium', 'low']);
export type Severity = z.infer<typeof Severity>;

/** A remark on a change, by a reviewer or the person. */
export const Finding = z.object({
  id: Id,
  taskId: Id,
  /** The run whose change it is about. */
  runId: Id,
  /** The run that made the remark. Absent when the person did. */
  reviewerId: Id.optional(),
  /** The place as its author named it, whether or not it exists. */
  path: z.string().optional(),
  line: Ordinal.optional(),
  /** The contents that `line` counts in. Absent when the place does not exist. */
  anchor: ContentHash.optional(),
  severity: Severity.optional(),
  text: z.string(),
  state: z.enum(['open', 'sent', 'resolved', 'dismissed']),
  /** The person has chosen it to be sent. */
  ticked: z.boolean(),
  createdAt: Time,
});
export type Finding = z.infer<typeof Finding>;

/** Gravest first. A remark with no severity, such as the person's own, comes before what is known to be small. */
export function bySeverity(a: Pick<Finding, 'severity'>, b: Pick<Finding, 'severity'>): number {
  const order = ['high', 'medium', undefined, 'low'];
  return order.indexOf(a.severity) - order.indexOf(b.severity);
}
