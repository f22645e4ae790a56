import * as z from 'zod';
import { msg, type Phrase } from '../../i18n/phrase';
import { DevamError, hasCode, parse } from '../../model/errors';
import { WebAddress, type Repository } from '../../model/forge';
import { paragraphs } from '../core/prose';
import type { Check, Comment, Forge } from './forge';
import type { GitHubClient } from './github-client';

const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '');
const Link = WebAddress.optional().catch(undefined);
const Line = z.number().int().positive().optional().catch(undefined);
/** A deleted account is null. */
const User = z.object({ login: z.string(), type: z.string().optional() }).catch({ login: 'ghost' });

const Issue = z
  .object({
    number: z.number(),
    html_url: WebAddress,
    title: Text,
    body: Text,
    user: User,
    labels: z
      .array(z.union([z.string(), z.object({ name: Text }).transform(({ name }) => name)]))
      .default([]),
    pull_request: z.unknown().optional(),
  })
  .transform(({ html_url: url, user, pull_request, ...issue }) => {
    return { ...issue, url, author: user.login, isPullRequest: !!pull_request };
  });

const PullRequest = z
  .object({
    number: z.number(),
    html_url: WebAddress,
    title: Text,
    body: Text,
    state: z.enum(['open', 'closed']),
    merged: z.boolean().optional(),
    merged_at: Text,
    closed_at: Text,
    head: z.object({ sha: z.string(), ref: z.string() }),
    base: z.object({ ref: z.string() }),
  })
  .transform(({ html_url: url, state, merged, merged_at, closed_at, head, base, ...rest }) => ({
    ...rest,
    url,
    state: state === 'closed' && (merged ?? merged_at) ? ('merged' as const) : state,
    closedAt: (state === 'closed' && Date.parse(closed_at)) || undefined,
    head: head.sha,
    branch: head.ref,
    base: base.ref,
  }));

const Remark = z.object({ id: z.number(), html_url: Link, user: User, body: Text });
const Review = Remark.extend({ state: z.string() });
const LineComment = Remark.extend({
  path: z.string(),
  side: z.string().optional(),
  line: Line,
  commit_id: Text,
  original_line: Line,
  original_commit_id: Text,
});

const CheckRun = z.object({
  id: z.number(),
  name: z.string(),
  html_url: Link,
  status: z.string(),
  conclusion: Text,
  output: z
    .object({ title: Text, summary: Text, text: Text, annotations_count: z.number().default(0) })
    .prefault({}),
  app: z.object({ slug: Text }).nullish(),
});
const Annotation = z.object({ path: z.string(), start_line: Line, annotation_level: Text, message: Text });
const Status = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: Text,
  target_url: Link,
});

const failures = new Set(['failure', 'error', 'timed_out', 'action_required', 'startup_failure']);

/** Pages of a hundred. A list to choose from needs no more than the latest, and no thread is near the other limit. */
const mostPages = { issues: 5, others: 50 };

export function gitHub({ octokit }: GitHubClient, { owner, name: repo }: Repository): Forge {
  const base = '/repos/{owner}/{repo}';

  async function one<T>(
    schema: z.ZodType<T>,
    method: string,
    route: string,
    parameters: object = {},
  ): Promise<T> {
    const response = await octokit.request(`${method} ${base}${route}`, { owner, repo, ...parameters });
    return parse(schema, response.data, msg`GitHub's answer`);
  }

  /** `key` is for an answer that holds its list in a field. */
  async function all<T>(
    schema: z.ZodType<T>,
    route: string,
    parameters: object,
    { pages = mostPages.others, key = '' } = {},
  ): Promise<T[]> {
    const items: T[] = [];
    const request = { owner, repo, per_page: 100, ...parameters };
    for await (const { data } of octokit.paginate.iterator(`GET ${base}${route}`, request)) {
      const list = Array.isArray(data) ? data : (data as Record<string, unknown>)[key];
      items.push(...parse(z.array(schema), list, msg`GitHub's answer`));
      if (--pages === 0) break;
    }
    return items;
  }

  function checkOf(run: z.infer<typeof CheckRun>, commit: string): Check {
    const { id, name, html_url: url, status, conclusion, output, app } = run;
    const isOver = status === 'completed' && conclusion !== 'cancelled' && conclusion !== 'stale';
    return {
      id: `check-${id}`,
      url,
      name,
      state: isOver ? (failures.has(conclusion) ? 'failed' : 'passed') : 'pending',
      async explain() {
        const route = '/check-runs/{check_run_id}/annotations';
        const annotations =
          output.annotations_count > 0
            ? await all(Annotation, route, { check_run_id: id }, { pages: 1 })
            : [];
        // Actions notes each exit status against the folder of the workflows.
        const failed = annotations.filter(
          (each) => each.annotation_level === 'failure' && each.path !== '.github',
        );
        const notes = failed
          .slice(0, 10)
          .map(({ path, start_line = 1, message }) => `${path}:${start_line}: ${message}`);
        // The check of an Actions job has the job's id. Its log may have expired, or be closed to this token.
        const isJob = !app?.slug || app.slug === 'github-actions';
        const log = isJob
          ? await one(Log, 'GET', '/actions/jobs/{job_id}/logs', { job_id: id }).catch(unlessUnavailable)
          : undefined;
        return {
          summary: paragraphs(output.title, output.summary, notes.join('\n')),
          log: log === undefined ? output.text : failedStepIn(log),
          places: failed.map(({ path, start_line: line }) => ({ path, line, commit })),
        };
      },
    };
  }

  return {
    async listIssues() {
      const issues = await all(Issue, '/issues', { state: 'open' }, { pages: mostPages.issues });
      return issues.filter(({ isPullRequest }) => !isPullRequest);
    },
    async readIssue(issue_number) {
      const issue = await one(Issue, 'GET', '/issues/{issue_number}', { issue_number }).catch(
        saying(msg`${owner}/${repo} has no issue ${issue_number}, or your log-in may not see it.`),
      );
      if (issue.isPullRequest)
        throw new DevamError('bad-input', msg`${issue.url} is a pull request, not an issue.`);
      const comments = await all(Remark, '/issues/{issue_number}/comments', { issue_number });
      return { ...issue, comments: comments.map((each) => commentOf('comment', each)) };
    },
    async defaultBranch() {
      const missing = saying(msg`There is no repository ${owner}/${repo}, or your log-in may not see it.`);
      return (await one(z.object({ default_branch: z.string() }), 'GET', '').catch(missing)).default_branch;
    },
    async findPullRequest({ owner: account, branch }) {
      const found = await all(PullRequest, '/pulls', { head: `${account}:${branch}`, state: 'open' });
      // GitHub passes over a filter that it cannot read, and then lists them all.
      return found.find((each) => each.branch === branch);
    },
    readPullRequest: (pull_number) => one(PullRequest, 'GET', '/pulls/{pull_number}', { pull_number }),
    createPullRequest: ({ head, ...rest }) =>
      one(PullRequest, 'POST', '/pulls', {
        ...rest,
        head: head.owner === owner ? head.branch : `${head.owner}:${head.branch}`,
      }),
    async describePullRequest(pull_number, description) {
      await one(z.unknown(), 'PATCH', '/pulls/{pull_number}', { pull_number, ...description });
    },
    async listComments(number) {
      const onLines = await all(LineComment, '/pulls/{pull_number}/comments', { pull_number: number });
      const reviews = await all(Review, '/pulls/{pull_number}/reviews', { pull_number: number }).catch(
        noneIfMissing,
      );
      const below = await all(Remark, '/issues/{issue_number}/comments', { issue_number: number }).catch(
        noneIfMissing,
      );
      const isByPerson = ({ user }: z.infer<typeof Remark>) => user.type !== 'Bot';
      const asksForMore = ({ state }: z.infer<typeof Review>) =>
        state === 'CHANGES_REQUESTED' || state === 'COMMENTED';
      return [
        ...onLines.map((each) => ({ ...commentOf('line', each), place: placeOf(each) })),
        // What bots say in general is coverage tables and preview links.
        ...reviews
          .filter((each) => isByPerson(each) && asksForMore(each))
          .map((each) => commentOf('review', each)),
        ...below.filter(isByPerson).map((each) => commentOf('comment', each)),
      ].filter(({ text }) => text.trim());
    },
    async listChecks(ref) {
      const runs = await all(CheckRun, '/commits/{ref}/check-runs', { ref }, { key: 'check_runs' }).catch(
        unlessUnavailable,
      );
      const statuses = await all(Status, '/commits/{ref}/status', { ref }, { key: 'statuses' }).catch(
        unlessUnavailable,
      );
      return [
        ...(runs ?? []).map((run) => checkOf(run, ref)),
        ...(statuses ?? []).map(
          ({ id, context: name, state, description: summary, target_url: url }): Check => ({
            id: `status-${id}`,
            url,
            name,
            state: state === 'success' ? 'passed' : failures.has(state) ? 'failed' : 'pending',
            explain: () => Promise.resolve({ summary, log: '', places: [] }),
          }),
        ),
      ];
    },
  };
}

/** A log comes as text or as bytes, by the type that its storage gives it. */
const Log = z.union([
  z.string(),
  z.instanceof(ArrayBuffer).transform((bytes) => new TextDecoder().decode(bytes)),
]);

function commentOf(kind: string, { id, html_url: url, user, body: text }: z.infer<typeof Remark>): Comment {
  return { id: `${kind}-${id}`, url, author: user.login, text };
}

/** A comment loses its `line` once that line has changed. One on a removed line has no place in the new file. */
function placeOf(comment: z.infer<typeof LineComment>): Comment['place'] {
  const { path, side, line, commit_id, original_line, original_commit_id } = comment;
  if (side === 'LEFT') return { path };
  return line ? { path, line, commit: commit_id } : { path, line: original_line, commit: original_commit_id };
}

/** From the start of the step that reported the first error, to its last. What follows is the job clearing up. */
function failedStepIn(log: string): string {
  const text = log.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, '');
  const [first, last] = [text.indexOf('##[error]'), text.lastIndexOf('##[error]')];
  if (first < 0) return text;
  const end = text.indexOf('\n', last);
  return text
    .slice(Math.max(0, text.lastIndexOf('##[group]Run ', first)), end < 0 ? undefined : end)
    .replace(/^##\[(end)?group\]/gm, '')
    .replaceAll('##[error]', 'error: ');
}

/** A token may lack the permission for one kind of check, or for logs, and the rest is still worth having. */
function unlessUnavailable(error: unknown): undefined {
  if (!hasCode(error, 'not-found', 'refused')) throw error;
}

/** A server that has only part of GitHub's API may lack one kind of comment. */
function noneIfMissing(error: unknown): never[] {
  if (hasCode(error, 'not-found')) return [];
  throw error;
}

/** For a `catch`: names what was not found in the person's terms, and not by its route. */
function saying(text: Phrase): (error: unknown) => never {
  return (error) => {
    throw hasCode(error, 'not-found') ? new DevamError('not-found', text) : error;
  };
}
