import type { PullRequest } from '../../model/forge';

/**
 * All that Devam asks of the service that hosts one repository. A call fails with `log-in`, `offline`, `rate-limited`,
 * `not-found` or `refused`. Every text that comes back is a stranger's.
 */
export interface Forge {
  /** Open ones, the latest first. */
  listIssues(): Promise<ForgeIssue[]>;
  readIssue(number: number): Promise<ForgeIssue & { comments: Comment[] }>;
  defaultBranch(): Promise<string>;
  /** The open one from a branch. */
  findPullRequest(head: Head): Promise<ForgePullRequest | undefined>;
  readPullRequest(number: number): Promise<ForgePullRequest>;
  createPullRequest(
    request: Description & { head: Head; base: string; draft?: boolean },
  ): Promise<ForgePullRequest>;
  describePullRequest(number: number, description: Description): Promise<void>;
  /** What people have said on a pull request: on its lines, in its reviews, and under it. */
  listComments(number: number): Promise<Comment[]>;
  /** The latest result of each check of a commit. */
  listChecks(commit: string): Promise<Check[]>;
}

/** A branch, with the account whose copy of the repository has it. */
interface Head {
  owner: string;
  branch: string;
}

export interface Description {
  title: string;
  body: string;
}

export interface ForgeIssue extends Description {
  number: number;
  url: string;
  author: string;
  labels: string[];
}

interface ForgePullRequest extends Description, Pick<PullRequest, 'number' | 'url' | 'state' | 'closedAt'> {
  /** Its latest commit. */
  head: string;
  base: string;
}

/** `line` counts in the file as `commit` has it. */
export interface Place {
  path: string;
  line?: number;
  commit?: string;
}

export interface Comment {
  /** Unique within the repository. */
  id: string;
  url?: string;
  author: string;
  text: string;
  place?: Place;
}

export interface Check {
  id: string;
  url?: string;
  name: string;
  state: NonNullable<PullRequest['checks']>;
  /** Fetches what it says of its failure, with the log of the step that failed. */
  explain(): Promise<{ summary: string; log: string; places: Place[] }>;
}
