import fs from 'node:fs';
import path from 'node:path';
import { worktreeChanges } from '../../changes/apply';
import { gitText } from '../../changes/git';
import { checkoutOf, commitOf } from '../../changes/locate';
import { readablePatch } from '../../changes/patch';
import type { FileChange } from '../../model/file-change';
import { limits } from '../../model/limits';
import type { Run } from '../../model/run';
import { changesToReview } from '../changes/changes-to-review';
import { runsIn } from '../changes/steps';
import type { TaskContext } from '../core/projects';
import { fenced, fileList, paragraphs } from '../core/prose';
import { findingsIn, reanchor } from './anchors';
import { findingLabel, findingSummary } from './describe-findings';

const mostFilesNamed = 50;

/** The task's changes as a reviewer is shown them: all of them, or those after the time `since`. */
export async function describeChanges(context: TaskContext, author: Run, since?: number): Promise<string> {
  const files = await changesToReview(context, author, since);
  const ofTask = new Set(
    context.project.store.pick('file', ['path'], { taskId: context.task.id }).map((file) => file.path),
  );
  // A new file that no run wrote may be anything, a secret too, so it is only named.
  const strays = since === undefined ? [] : files.filter((file) => !file.before && !ofTask.has(file.path));
  const description = paragraphs(
    await patchOf(
      context,
      files.filter((file) => !strays.includes(file)),
    ),
    strays.length > 0 &&
      `These files are new too. Read those that bear on the task: ${fileList(strays, mostFilesNamed)}.`,
    await outsideChanges(context, author),
  );
  return description || (since === undefined ? 'The task has no changed files.' : 'No file has changed.');
}

/** The findings that a review settles: all that went to the author, and the reviewer's own open ones. */
export async function findingsToCheck(
  context: TaskContext,
  author: Run,
  reviewer?: Run,
): Promise<string | undefined> {
  await reanchor(context, findingsIn(context, author.directory));
  const lines = findingsIn(context, author.directory)
    .filter(
      ({ state, reviewerId }) =>
        state === 'sent' || (state === 'open' && reviewerId && reviewerId === reviewer?.id),
    )
    .map((finding) => `- ${findingLabel(finding)} ${findingSummary(finding, 1000)}`);
  if (lines.length === 0) return undefined;
  return paragraphs(
    '## Earlier findings',
    lines.join('\n'),
    'Check each. Report one again, with its label, if it still stands. Any that you leave out counts as fixed.',
  );
}

/** A turn that ran outside Devam has no checkpoints, only the names of the files that it edited. */
async function outsideChanges(context: TaskContext, author: Run): Promise<string | undefined> {
  const { store, contents } = context.project;
  const runId = runsIn(context, author).map(({ id }) => id);
  const edits = store.find('file', { runId }).filter(({ before, after }) => !before && !after);
  const first = store.first('turn', { id: edits.map(({ turnId }) => turnId) }, { order: 'startedAt' });
  if (!first || !fs.existsSync(author.directory)) return undefined;

  const opening = 'Some of the work was done outside Devam.';
  const place = { directory: author.directory, environment: await context.project.environment() };
  const checkout = await checkoutOf(place);
  const lastBefore = [
    'rev-list',
    '-1',
    '--first-parent',
    `--before=${new Date(first.startedAt).toISOString()}`,
    'HEAD',
  ];
  const base = checkout && (await commitOf(place, 'HEAD')) && (await gitText(place, lastBefore));
  if (!base) return `${opening} Read the files that it edited: ${fileList(edits, mostFilesNamed)}.`;

  const directory = fs.realpathSync.native(author.directory);
  const edited = new Set(edits.map((file) => path.resolve(directory, file.path)));
  const only = (name: string) => edited.has(path.resolve(checkout, name));
  const patch = await patchOf(
    context,
    await worktreeChanges({ ...place, directory: checkout, base, contents, only }),
  );
  const how =
    "This is how the files that it edited differ from the last commit before it, with anyone's edits:";
  return patch && `${opening} ${how}\n\n${patch}`;
}

async function patchOf({ project }: TaskContext, files: FileChange[]): Promise<string | undefined> {
  if (files.length === 0) return undefined;
  return fenced(await readablePatch(files, project.contents, limits.reviewDiffLength), 'diff');
}
