import { createHash } from 'node:crypto';
import { git, unlessGitFails } from '../../changes/git';
import type { Finding } from '../../model/finding';
import type { PullRequest } from '../../model/forge';
import { limits } from '../../model/limits';
import type { Run } from '../../model/run';
import { cut, oneLine } from '../../model/text';
import { OutputExcerpt } from '../checks/failure-text';
import { ownEnvironment } from '../core/environments';
import type { TaskContext } from '../core/projects';
import { fenced, paragraphs } from '../core/prose';
import { anchorRemark } from '../findings/anchors';
import type { Check, Comment, Place } from './forge';
import { accountName, asShown } from './issues';

/** In characters. */
const most = { comment: 10_000, summary: 2000 };
/** A matrix of jobs fails in the same way many times over, and each has a log to fetch. */
const mostFailedChecks = 10;

interface Feedback {
  pullRequest: PullRequest;
  /** The run whose work was pushed. */
  run: Run;
  comments: Comment[];
  checks: Check[];
  now: number;
}

/** The findings that a pull request's comments and failed checks add to those on record. */
export async function newFindings(context: TaskContext, feedback: Feedback): Promise<Finding[]> {
  const { pullRequest, run, comments, checks, now } = feedback;
  const isNew = ({ id }: { id: string }) => !context.project.store.get('finding', findingId(pullRequest, id));
  const common = {
    taskId: context.task.id,
    runId: run.id,
    state: 'open',
    ticked: false,
    createdAt: now,
  } as const;
  const findings: Finding[] = [];
  for (const { id, url, author, text, place } of comments.filter(isNew)) {
    const origin = { origin: 'comment', author: accountName(author), url } as const;
    const at = await anchored(context, feedback, place);
    if (shownText(text))
      findings.push({ ...common, ...origin, ...at, id: findingId(pullRequest, id), text: shownText(text) });
  }
  const failed = checks.filter(({ state }) => state === 'failed').slice(0, mostFailedChecks);
  for (const check of failed.filter(isNew)) {
    const { summary, log, places } = await check.explain();
    const excerpt = new OutputExcerpt();
    excerpt.add(log);
    const failure = excerpt.finish(false);
    const author = oneLine(check.name);
    const text = paragraphs(
      `The check "${author}" failed.`,
      cut(asShown(summary), most.summary),
      failure && fenced(failure),
    );
    const at = await anchored(
      context,
      feedback,
      placeOfFailure(context, { places, log: failure, commit: pullRequest.commit }),
    );
    const id = findingId(pullRequest, check.id);
    findings.push({ ...common, ...at, id, origin: 'check', author, url: check.url, severity: 'high', text });
  }
  return findings;
}

/** Those on record that have to change: a comment was edited or deleted, or a check has a newer result. */
export function revisedFindings(
  { project, task }: TaskContext,
  { pullRequest, comments, checks }: Feedback,
): Finding[] {
  const texts = new Map(comments.map(({ id, text }) => [findingId(pullRequest, id), shownText(text)]));
  const failing = new Set(
    checks.flatMap(({ id, state }) => (state === 'failed' ? findingId(pullRequest, id) : [])),
  );
  const concluded = new Set(checks.flatMap(({ name, state }) => (state === 'pending' ? [] : oneLine(name))));
  const unsettled = project.store.find('finding', {
    taskId: task.id,
    origin: ['comment', 'check'],
    state: ['open', 'sent'],
  });
  return unsettled.flatMap((finding): Finding[] => {
    const text = texts.get(finding.id);
    const isOver =
      finding.origin === 'check' ? !failing.has(finding.id) && concluded.has(finding.author ?? '') : !text;
    if (isOver) return [{ ...finding, state: 'resolved', ticked: false }];
    // What the person ticked was the earlier words.
    return text && text !== finding.text ? [{ ...finding, text, state: 'open', ticked: false }] : [];
  });
}

const shownText = (text: string) => cut(asShown(text).trim(), most.comment);

/** The same comment or check always has the same id, so that it is recorded once. */
function findingId({ url }: PullRequest, id: string): string {
  return `pr-${createHash('sha256').update(`${url} ${id}`).digest('hex').slice(0, 16)}`;
}

/** The first place that a failure names in a file of the task's, or else the first that it names at all. */
function placeOfFailure(
  { project, task }: TaskContext,
  { places, log, commit }: { places: Place[]; log: string; commit: string },
): Place | undefined {
  const changed = new Set(project.store.pick('file', ['path'], { taskId: task.id }).map(({ path }) => path));
  const inLog = [...log.matchAll(/([\w./\\@-]+\.\w+)(?::|\(|", line )([1-9]\d*)/g)].flatMap(
    ([, named = '', line]) => {
      const path = [...changed].find((each) => `/${named.replaceAll('\\', '/')}`.endsWith(`/${each}`));
      return path ? { path, line: Number(line), commit } : [];
    },
  );
  return [...places, ...inLog].find(({ path }) => changed.has(path)) ?? places[0];
}

/** Anchors a place in the file as its commit has it, so that it follows whatever has been edited since. */
async function anchored(context: TaskContext, { run, now }: Feedback, place: Place | undefined) {
  if (!place) return {};
  const { path, line, commit = '' } = place;
  const repository = { directory: context.project.entry().root, environment: ownEnvironment() };
  const isInCommit = line !== undefined && /^[\da-f]{40,64}$/.test(commit);
  const bytes =
    isInCommit &&
    (await git(repository, ['cat-file', '--filters', `${commit}:${path}`]).catch(unlessGitFails));
  const anchor =
    bytes && bytes.length <= limits.textBytes ? await context.project.contents.write(bytes) : undefined;
  return anchorRemark(context, run, { path, line, anchor }, now);
}
