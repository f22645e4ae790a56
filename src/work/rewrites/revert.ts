import { revert as revertFiles } from '../../changes/revert';
import { DevamError } from '../../model/errors';
import type { FileChange } from '../../model/file-change';
import type { Revert } from '../../model/revert';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { put } from '../../store/change';
import { fileList } from '../briefs/prose';
import { notesOn, standingSteps } from '../diffs/steps';
import { changePhrases } from '../phrases/change-phrases';
import { ownEnvironment } from '../projects/environments';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed } from '../reading/runs-of';
import { spreadNews } from '../sessions/catch-up';
import { withTask } from '../tasks/with-task';
import type { Operation } from '../work';
import { betweenTurns } from './between-turns';

export const revert: Operation<'revert'> = (work, { id, task, run: number, turn, path }, { caller }) =>
  withTask(work, task, async (held) => {
    const say = changePhrases[caller.language];
    const { project } = held;
    const repeated = project.store.get('revert', id);
    if (repeated) return rewritten(repeated, say.reverted);

    const run = authorOf(held, runNamed(held, number));
    const outcome = await betweenTurns(work, project, run.directory, async () => {
      const changes = changesToRevert(held, run, { turn, path });
      // A file that is asked for by name is taken back whoever else had a hand in it.
      const left = path === undefined ? sharedPaths(held, run, changes) : [];
      const files = await takeBack(
        held,
        run.directory,
        changes.filter((file) => !left.includes(file.path)),
      );
      const record = { id, taskId: held.task.id, runId: run.id, files, createdAt: work.setting.now() };
      if (files.length > 0) project.commit(held.task, [put('revert', record)]);
      const done =
        files.length > 0 ? rewritten(record, say.reverted) : { paths: [], summary: say.nothingToRevert };
      if (left.length === 0) return done;
      const spared = left.map((each) => ({ path: each }));
      return { ...done, left, summary: `${done.summary} ${say.left(fileList(spared, 5))}` };
    });
    await spreadNews(work, project, held.task.id);
    return outcome;
  });

export const undoRevert: Operation<'revert.undo'> = (work, { task, revert: id }, { caller }) =>
  withTask(work, task, async (held) => {
    const { project } = held;
    const all = project.store.find('revert', { taskId: held.task.id });
    const record = all.findLast((each) => (id === undefined ? each.undoneAt === undefined : each.id === id));
    const run = record && project.store.get('run', record.runId);
    if (!run) throw new DevamError('not-found', `Task #${task} has no revert to undo.`);
    if (record.undoneAt === undefined) {
      const directory = record.appliedTo ?? run.directory;
      await betweenTurns(work, project, directory, () => takeBack(held, directory, record.files));
      project.commit(held.task, [put('revert', { ...record, undoneAt: work.setting.now() })]);
      await spreadNews(work, project, held.task.id);
    }
    return rewritten(record, changePhrases[caller.language].putBack);
  });

export function rewritten({ id, files }: Revert, did: (files: number) => string) {
  return {
    revert: id,
    paths: files.map(({ path }) => path),
    summary: did(files.length),
  };
}

/** Each turn's files on their own, oldest first, so that what others did between the turns is spared. */
function changesToRevert(
  held: Held,
  run: Run,
  { turn, path }: { turn?: number; path?: string },
): FileChange[] {
  const steps = standingSteps(held, [run]).filter((step) => turn === undefined || step.turn === turn);
  const what = `${turn === undefined ? '' : `turn ${turn} of `}run ${run.number} of #${held.task.number}`;
  if (turn !== undefined && steps.length === 0) throw new DevamError('not-found', `There is no ${what}.`);
  const files = steps.flatMap((step) => step.files);
  const [missing] = notesOn(steps);
  if (files.length === 0 && missing) throw new DevamError('not-found', `Nothing can be reverted. ${missing}`);
  if (path === undefined) return files;

  const names = new Set([path]);
  const ofFile = files
    .toReversed()
    .filter((file) => names.has(file.path) && names.add(file.renamedFrom ?? file.path));
  if (ofFile.length === 0)
    throw new DevamError('not-found', `${oneLine(path)} is not among the changes of ${what}.`);
  return ofFile.reverse();
}

/** The files in which the run's edits cannot be told from the person's, or from those of a run that overlapped it. */
function sharedPaths({ project }: Held, run: Run, changes: FileChange[]): string[] {
  const isShared = ({ path, marks }: FileChange) =>
    marks.includes('person') ||
    (marks.includes('overlap') &&
      project.store
        .pick('file', ['runId', 'marks'], { path })
        .some((other) => other.runId !== run.id && other.marks.includes('overlap')));
  return [...new Set(changes.filter(isShared).map(({ path }) => path))];
}

async function takeBack({ project }: Held, directory: string, files: FileChange[]): Promise<FileChange[]> {
  const outcome = await revertFiles({
    directory,
    files,
    contents: project.contents,
    environment: ownEnvironment(),
  });
  if ('done' in outcome) return outcome.done;
  const places = outcome.conflicts.map(
    ({ path, line, because }) => `${oneLine(path)}${line ? `:${line}` : ''} ${because}`,
  );
  const shown = [...places.slice(0, 5), ...(places.length > 5 ? [`and ${places.length - 5} more`] : [])].join(
    '; ',
  );
  throw new DevamError(
    'conflict',
    `Nothing was changed: ${shown}. Revert the other files one by one, or edit these by hand.`,
  );
}
