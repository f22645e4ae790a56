import * as z from 'zod';
import { msg, type Phrase } from '../i18n/phrase';
import { ContentHash } from './file-change';
import { Ordinal, Time } from './values';

/** Surfaces open these, so they are never of a scheme that runs anything. */
export const WebAddress = z.string().regex(/^https?:\/\/[!-~]+$/);

/** A repository on a forge. `api` is the root of its REST API, which also decides the token that it gets. */
export const Repository = z.object({ api: WebAddress, owner: z.string(), name: z.string() });
export type Repository = z.infer<typeof Repository>;

/** The issue that a task began from. `title` and `quoted` are strangers' words, and never count as the person's. */
export const Issue = z.object({
  repository: Repository,
  number: Ordinal,
  url: WebAddress,
  title: z.string(),
  /** Its text and comments, as an agent is given them. */
  quoted: z.string(),
});
export type Issue = z.infer<typeof Issue>;

export const PullRequest = z.object({
  repository: Repository,
  number: Ordinal,
  url: WebAddress,
  branch: z.string(),
  base: z.string(),
  state: z.enum(['open', 'merged', 'closed']),
  /** Of its latest commit. Absent when none has been reported. */
  checks: z.enum(['pending', 'passed', 'failed']).optional(),
  /** The last commit that Devam made or pushed for it, without what others pushed. */
  commit: ContentHash,
  /** A hash of the description that Devam last wrote. One that somebody has edited since is left alone. */
  described: z.string(),
  openedAt: Time,
  pushedAt: Time,
  closedAt: Time.optional(),
  /** Why it could not be read last time, so that its state may be out of date. */
  problem: z.string().optional(),
  /** It came from an export, which may say anything. It is read only on request, and a push starts afresh. */
  restored: z.boolean().optional(),
});
export type PullRequest = z.infer<typeof PullRequest>;

export const IssueSummary = Issue.pick({ number: true, url: true });

export const PullRequestSummary = PullRequest.omit({
  repository: true,
  commit: true,
  described: true,
  restored: true,
});
export type PullRequestSummary = z.infer<typeof PullRequestSummary>;

/** "Pull request 7 is open, and its checks fail". It has no `#`, which names a task. */
export function describePullRequest({ number, state, checks }: PullRequestSummary): Phrase {
  if (state === 'merged') return msg`Pull request ${String(number)} was merged`;
  if (state === 'closed') return msg`Pull request ${String(number)} was closed without a merge`;
  if (checks === 'failed') return msg`Pull request ${String(number)} is open, and its checks fail`;
  if (checks === 'passed') return msg`Pull request ${String(number)} is open, and its checks pass`;
  if (checks === 'pending') return msg`Pull request ${String(number)} is open, and its checks are running`;
  return msg`Pull request ${String(number)} is open`;
}
