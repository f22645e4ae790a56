import path from 'node:path';
import { placeOf } from '../../changes/added-directories';
import { hashOf } from '../../changes/contents';
import { Disk } from '../../changes/disk';
import { staysInside } from '../../changes/file-names';
import { FindingRecord } from '../../contract/task-record';
import { linesOf, movedLine, type Finding } from '../../model/finding';
import type { Run } from '../../model/run';
import { isInside, realPath } from '../../platform/paths';
import { put } from '../../store/change';
import type { OpenProject, TaskContext } from '../core/projects';
import { runsOf } from '../core/run-state';

type Place = Pick<Finding, 'path' | 'line' | 'anchor'>;

/** The lines of the file that a finding points into, or `undefined` when its file or its line does not exist. */
export async function anchoredLines(
  { contents }: OpenProject,
  { anchor, line }: Place,
): Promise<string[] | undefined> {
  if (anchor === undefined || line === undefined) return undefined;
  const bytes = await contents.read(anchor).catch(() => undefined);
  const lines = bytes && linesOf(bytes.toString());
  return lines && line <= lines.length ? lines : undefined;
}

/** The task's findings about the work in one directory, whichever of its runs did that work. */
export function findingsIn(context: TaskContext, directory: string): Finding[] {
  return context.project.store.find('finding', {
    taskId: context.task.id,
    runId: runIdsIn(context, directory),
  });
}

/**
 * Names a remark's file as diffs do, and anchors it in the contents that the file had at the time `at`. Only a file
 * that the task changed is opened: any other path stays as it was written.
 */
export function anchorRemark<Some extends Place>(
  context: TaskContext,
  { directory }: Run,
  remark: Some,
  at: number,
): Some & Place {
  if (remark.path === undefined) return remark;
  const { store, contents } = context.project;
  const named = path.resolve(directory, remark.path);
  // A reviewer may name the directory by a link, or in another letter case.
  const absolute = isInside(directory, named) ? named : realPath(named);
  if (!isInside(directory, absolute)) return remark;
  const written = path.relative(directory, absolute).split(path.sep).join('/');

  const runId = runIdsIn(context, directory);
  const changed = new Set(store.pick('file', ['path'], { runId }).map((file) => file.path));
  const exists = changed.has(written) || new Disk(directory).stat(written) !== undefined;
  // Reviewers shorten `src/auth.ts` to `auth.ts`, and copy the `b/` of a patch.
  const [only, ...others] = [...changed].filter(
    (name) => name.endsWith(`/${written}`) || name === written.replace(/^[ab]\//, ''),
  );
  const name = !exists && only !== undefined && others.length === 0 ? only : written;
  if (remark.anchor !== undefined || !changed.has(name)) return { ...remark, path: name };

  const present = readPresent(directory, name);
  if (!present || present.modifiedAt > at) {
    const recorded = store.first('file', { runId, path: name }, { order: '-inserted' });
    return { ...remark, path: name, anchor: recorded?.after?.hash };
  }
  const anchor = hashOf(present.bytes);
  contents.put(anchor, present.bytes);
  return { ...remark, path: name, anchor };
}

/** Where a finding's line is in the files as they are now. Unless it is `intact`, this is where the line stood. */
export interface PresentPlace {
  path: string;
  line: number;
  intact: boolean;
  bytes: Buffer;
}

/** Follows an anchored finding through the task's renames and anyone's edits. Nothing, when its file is gone. */
export async function presentPlace(
  context: TaskContext,
  finding: Finding,
): Promise<PresentPlace | undefined> {
  const { store } = context.project;
  const directory = store.get('run', finding.runId)?.directory;
  const then = await anchoredLines(context.project, finding);
  if (!directory || !then || !finding.path || !finding.line) return undefined;

  const steps = store.pick('file', ['path', 'renamedFrom'], { runId: runIdsIn(context, directory) });
  const renamed = steps.reduce((name, step) => (step.renamedFrom === name ? step.path : name), finding.path);
  for (const name of [finding.path, renamed]) {
    const place = placeOf(name, directory, context.task.addDirs);
    const bytes = readPresent(place.directory, name.slice(place.prefix.length))?.bytes;
    const moved = bytes && movedLine(`${then.join('\n')}\n`, bytes.toString(), finding.line);
    if (moved) return { path: name, ...moved, bytes };
  }
  return undefined;
}

/** Anchors each finding whose line has only moved at its present place, which is where a reviewer will name it. */
export async function reanchor(context: TaskContext, findings: Finding[]): Promise<void> {
  const { project, task } = context;
  const places = new Map<string, Place>();
  for (const finding of findings) {
    const present = await presentPlace(context, finding);
    if (!present?.intact || (present.line === finding.line && present.path === finding.path)) continue;
    const anchor = await project.contents.write(present.bytes);
    places.set(finding.id, { path: present.path, line: present.line, anchor });
  }
  const moved = project.store.find('finding', { id: [...places.keys()] });
  if (moved.length === 0) return;
  project.commit(
    task,
    moved.map((finding) => put('finding', { ...finding, ...places.get(finding.id) })),
  );
}

function readPresent(directory: string, name: string): { bytes: Buffer; modifiedAt: number } | undefined {
  const disk = new Disk(directory);
  const stat = staysInside(name) ? disk.stat(name) : undefined;
  if (!stat || stat === 'forbidden' || !stat.isFile()) return undefined;
  const bytes = disk.read(name, stat);
  return Buffer.isBuffer(bytes) ? { bytes, modifiedAt: Math.floor(stat.mtimeMs) } : undefined;
}

function runIdsIn({ project, task }: TaskContext, directory: string): string[] {
  return project.store.pick('run', ['id'], { taskId: task.id, directory }).map(({ id }) => id);
}

/** A finding keeps its anchor only where its line exists. */
export function findingRecords(context: TaskContext): Promise<FindingRecord[]> {
  const runs = runsOf(context);
  const records = context.project.store.find('finding', { taskId: context.task.id }).map(async (finding) => {
    const [run = 1, reviewer] = [finding.runId, finding.reviewerId].map(
      (id) => runs.find((each) => each.id === id)?.number,
    );
    const anchor = (await anchoredLines(context.project, finding)) && finding.anchor;
    return FindingRecord.parse({ ...finding, run, reviewer, anchor });
  });
  return Promise.all(records);
}
