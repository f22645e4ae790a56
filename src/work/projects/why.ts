import fs from 'node:fs';
import path from 'node:path';
import { bytesOf } from '../../changes/contents';
import type { Difference } from '../../changes/file-changes';
import { gitList, unlessGitFails } from '../../changes/git';
import { isBinary } from '../../changes/line-diff';
import {
  comparableLines,
  findEarlierForm,
  findLine,
  survivingShare,
  type LinePosition,
} from '../../changes/trace-line';
import type { Origin } from '../../contract/operations/projects';
import { counted, msg } from '../../i18n/phrase';
import { DevamError, hasCode } from '../../model/errors';
import type { FileVersion } from '../../model/file-change';
import { limits } from '../../model/limits';
import { recordedAgent } from '../core/agents';
import { ownEnvironment } from '../core/environments';
import { projectAt } from '../core/find-project';
import type { OpenProject } from '../core/projects';
import type { Operation } from '../core/work';

/** One recorded change to the file: a turn's, or else a revert's. */
interface RecordedChange {
  file: Difference;
  at: number;
  runId: string;
  turnId?: string;
  /** It was made in this checkout or applied to it. Any other can have arrived only through git. */
  isLocal: boolean;
}

/** The turns that wrote a line, or changed a file, newest first. */
export const why: Operation<'why'> = async (work, { file, line, text }) => {
  if (!path.isAbsolute(file)) throw new DevamError('bad-input', msg`${file} is not an absolute path.`);
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new DevamError('not-found', msg`There is no file ${file}.`);
  const real = fs.realpathSync.native(file);
  const { entry, checkout } = await projectAt(work, path.dirname(real));
  const project = await work.projects.open(entry.id);

  const bytes =
    text === undefined ? stat.size <= limits.textBytes && fs.readFileSync(real) : Buffer.from(text);
  const lines = bytes && !isBinary(bytes) ? comparableLines(bytes) : [];
  if (line !== undefined && line > lines.length) {
    throw new DevamError(
      'bad-input',
      msg`${file} has ${counted(lines.length, 'line')} of text, so there is no line ${line}.`,
    );
  }
  const changes = await changesTo(project, checkout, path.relative(checkout, real).replaceAll(path.sep, '/'));
  const standing = await stillStanding(project, changes, lines);
  if (line === undefined) return standing.flatMap((change) => originOf(project, change));

  // Two attempts often write the same line, and the one that was made here or applied is the one that counts.
  const position = { lines, index: line - 1 };
  const local = await writersOf(
    project,
    position,
    changes.filter(({ isLocal }) => isLocal),
  );
  const writers = local.length > 0 ? local : await writersOf(project, position, standing);
  return writers.flatMap((change) => originOf(project, change));
};

/** Follows a line back through `changes`, to those that wrote it or an earlier form of it. */
async function writersOf(project: OpenProject, start: LinePosition, changes: RecordedChange[]) {
  const writers: RecordedChange[] = [];
  let position: LinePosition | undefined = start;
  for (const change of changes) {
    if (!position) break;
    const [before, after] = await sidesOf(project, change);
    const written = findLine(position, after);
    if (change.turnId === undefined) {
      // A line that a revert took out, and that is here again, was written by whoever put it back.
      if (!written && findLine(position, before)) break;
    } else if (written) {
      const unchanged = findLine(written, before);
      if (!unchanged) writers.push(change);
      position = unchanged ?? findEarlierForm(written, before);
    }
  }
  return writers;
}

/** The turns' changes, less those that were reverted and those of other worktrees that never arrived. */
async function stillStanding(project: OpenProject, changes: RecordedChange[], lines: string[]) {
  const standing: RecordedChange[] = [];
  const revertedRuns = new Set<string>();
  for (const change of changes) {
    if (change.turnId === undefined) {
      revertedRuns.add(change.runId);
    } else if (change.isLocal && !revertedRuns.has(change.runId)) {
      standing.push(change);
    } else if (survivingShare(...(await sidesOf(project, change)), lines) > 0.5) {
      standing.push(change);
    }
  }
  return standing;
}

/** The changes to a file under its present name and its earlier ones, newest first. */
async function changesTo({ store }: OpenProject, checkout: string, name: string): Promise<RecordedChange[]> {
  const log = [
    'log',
    '--follow',
    '--diff-filter=R',
    '--name-status',
    '--format=',
    '-z',
    '--',
    `:(literal)${name}`,
  ];
  const renames = await gitList({ directory: checkout, environment: ownEnvironment() }, log).catch(
    unlessGitFails,
  );
  // Each rename is three records: its status, the old name and the new.
  const names = new Map(
    [name, ...(renames ?? []).filter((_, at) => at % 3 === 1)].map((each) => [each, Infinity]),
  );
  const reverts = store.find('revert', { base: null, undoneAt: null });
  const runsIn = (directory: string | undefined, runId: string) =>
    (directory ?? store.get('run', runId)?.directory) === checkout;

  const changes: RecordedChange[] = [];
  for (const [each, until] of names) {
    for (const file of store.find('file', { path: each })) {
      const { runId, turnId, renamedFrom } = file;
      const [turn] = store.pick('turn', ['startedAt', 'directory'], { id: turnId });
      if (!turn || turn.startedAt > until) continue;
      const at = turn.startedAt;
      if (renamedFrom !== undefined && !names.has(renamedFrom)) names.set(renamedFrom, at);
      const applied = reverts.some(
        (apply) => apply.appliedTo === checkout && apply.runId === runId && apply.createdAt >= at,
      );
      changes.push({ file, at, runId, turnId, isLocal: applied || runsIn(turn.directory, runId) });
    }
  }
  for (const { files, createdAt: at, runId, directory, appliedTo } of reverts) {
    const file = appliedTo === undefined && files.find((each) => names.has(each.path));
    if (file) changes.push({ file, at, runId, isLocal: runsIn(directory, runId) });
  }
  return changes.sort((a, b) => a.at - b.at).reverse();
}

/** A side that is binary, or whose copy is gone, has no lines. */
function sidesOf({ contents }: OpenProject, { file }: RecordedChange): Promise<[string[], string[]]> {
  const read = async (version: FileVersion | undefined) => {
    try {
      return (version?.size ?? 0) > limits.textBytes ? [] : comparableLines(await bytesOf(version, contents));
    } catch (error) {
      if (hasCode(error, 'not-found')) return [];
      throw error;
    }
  };
  return Promise.all([read(file.before), read(file.after)]);
}

/** A turn that began with no words of the person's, as after a hand-off, works on the last that they said before it. */
function originOf(project: OpenProject, { turnId = '', runId, at }: RecordedChange): Origin[] {
  const { store } = project;
  const [turn, run] = [store.get('turn', turnId), store.get('run', runId)];
  const task = run && store.get('task', run.taskId);
  if (!turn || !task) return [];
  const said = store
    .pick('message', ['text', 'turnId', 'sentAt'], {
      taskId: task.id,
      state: ['delivered', 'unconfirmed', 'noted'],
    })
    .filter(({ text }) => text.trim());
  const own = said.filter((message) => message.turnId === turnId).map(({ text }) => text);
  const words = own.join('\n\n') || (said.findLast(({ sentAt }) => sentAt <= at)?.text ?? task.goal);
  const agentName = recordedAgent(project.entry(), run.agent).name;
  return [{ task: task.number, run: run.number, turn: turn.number, words, title: task.title, agentName, at }];
}
