import { diffArrays } from 'diff';
import * as z from 'zod';
import { ContentHash } from './file-change';
import { WebAddress } from './forge';
import { Amendment } from './memory';
import { Id, Ordinal, Time } from './values';

export const Severity = z.enum(['high', 'medium', 'low']);
export type Severity = z.infer<typeof Severity>;

/** A remark on a change, by a reviewer, the person, or someone on its pull request. */
export const Finding = z.object({
  id: Id,
  taskId: Id,
  /** The run whose change it is about. */
  runId: Id,
  /** The run that made the remark. Absent when the person did, or it has an `origin`. */
  reviewerId: Id.optional(),
  /** It came from the task's pull request, so its words are a stranger's. */
  origin: z.enum(['comment', 'check']).optional(),
  /** With `origin`: the account or the check that it is from, and its page. */
  author: z.string().optional(),
  url: WebAddress.optional(),
  /** The place as its author named it, whether or not it exists. */
  path: z.string().optional(),
  line: Ordinal.optional(),
  /** The contents that `line` counts in. Absent when the place does not exist. */
  anchor: ContentHash.optional(),
  severity: Severity.optional(),
  text: z.string(),
  /** What a reviewer said when it last listed the finding again, if that was in other words. */
  latestRemark: z.string().optional(),
  state: z.enum(['open', 'sent', 'resolved', 'dismissed']),
  /** The person has chosen it to be sent. */
  ticked: z.boolean(),
  createdAt: Time,
  /** When a reviewer last listed it again. */
  repeatedAt: Time.optional(),
  amendment: Amendment.optional(),
});
export type Finding = z.infer<typeof Finding>;

/** Gravest first. A remark with no severity, such as the person's own, comes before what is known to be small. */
export function bySeverity(a: Pick<Finding, 'severity'>, b: Pick<Finding, 'severity'>): number {
  const order = ['high', 'medium', undefined, 'low'];
  return order.indexOf(a.severity) - order.indexOf(b.severity);
}

/** Where a line is in another version of its file. When it is not `intact`, this is where it stood. */
export interface MovedLine {
  line: number;
  intact: boolean;
}

/** Two versions further apart than this have little in common, and comparing them would hold up the process. */
const maxEditLength = 2000;

/** Nothing, when `from` has no such line. Lines count from one. */
export function movedLine(from: string, to: string, line: number): MovedLine | undefined {
  const [old, now] = [linesOf(from), linesOf(to)];
  if (line > old.length) return undefined;
  let [passed, reached] = [0, 0];
  for (const { added, removed, count } of diffArrays(old, now, { maxEditLength }) ?? []) {
    if (!added && line <= passed + count) {
      if (removed) return { line: Math.min(reached + 1, now.length), intact: false };
      return { line: reached + line - passed, intact: true };
    }
    if (!added) passed += count;
    if (!removed) reached += count;
  }
  return { line: Math.min(line, now.length), intact: false };
}

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}
