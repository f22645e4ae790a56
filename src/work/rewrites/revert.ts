import { revert as revertFiles, type RevertRequest } from '../../changes/revert';
import type { Language } from '../../contract/language';
import { DevamError } from '../../model/errors';
import type { FileChange } from '../../model/file-change';
import type { Revert } from '../../model/revert';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { put } from '../../store/change';
import { fileList } from '../briefs/prose';
import { notesOn, standingApplies, standingSteps, type Step } from '../diffs/steps';
import { changePhrases } from '../phrases/change-phrases';
import { ownEnvironment } from '../projects/environments';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed } from '../reading/runs-of';
import { spreadNews } from '../sessions/catch-up';
import { withTask } from '../tasks/with-task';
import type { Operation } from '../work';
import { betweenTurns } from './between-turns';
import { sharedPaths } from './shared-paths';

export const revert: Operation<'revert'> = (work, { id, task, run: number, turn, path }, { caller }) =>
  withTask(work, task, async (held) => {
    const say = changePhrases[caller.language];
    const { project } = held;
    const repeated = project.store.get('revert', id);
    if (repeated) return rewritten(repeated, say.reverted);

    const run = runToRevert(held, number);
    const outcome = await betweenTurns(work, project, run.directory, async () => {
      const steps = standingSteps(held, [run]).filter((step) => turn === undefined || step.turn === turn);
      const changes = changesToRevert(held, run, steps, { turn, path });
      // A file that is asked for by name is taken back whoever else had a hand in it.
      const shared = sharedPaths(held, path === undefined ? steps : [], [
        'person',
        'overlap',
        'git',
        'unattended',
      ]);
      const record = { id, taskId: held.task.id, runId: run.id, createdAt: work.setting.now() };
      const files = await takeBack(held, {
        directory: run.directory,
        files: changes.filter((file) => !shared.has(file.path)),
        record(done) {
          if (done.length > 0) project.commit(held.task, [put('revert', { ...record, files: done })]);
        },
      });
      return report({ ...record, files }, [...shared.keys()], standingApplies(held, run).length > 0, say);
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
      const { files, conflicted } = record;
      const markUndone = () =>
        project.commit(held.task, [put('revert', { ...record, undoneAt: work.setting.now() })]);
      await betweenTurns(work, project, directory, () =>
        takeBack(held, { directory, files, conflicted, record: markUndone }),
      );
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

function runToRevert(held: Held, number: number | undefined): Run {
  const run = runNamed(held, number);
  if (run.role === 'work') return run;
  const cause = `Run ${run.number} of #${held.task.number} is a review, and changed nothing.`;
  throw new DevamError(
    'bad-input',
    `${cause} To take back the work that it read, revert run ${authorOf(held, run).number}.`,
  );
}

function report(
  record: Revert,
  left: string[],
  stillApplied: boolean,
  say: (typeof changePhrases)[Language],
) {
  const done = record.files.length > 0 ? rewritten(record, say.reverted) : undefined;
  const spared = left.map((path) => ({ path }));
  const sentences = [
    done?.summary ?? (left.length > 0 ? say.revertedNothing : say.nothingToRevert),
    ...(left.length > 0 ? [say.left(fileList(spared, 5))] : []),
    ...(stillApplied ? [say.stillApplied] : []),
  ];
  return {
    paths: [],
    ...done,
    ...(left.length > 0 && { left }),
    ...(stillApplied && { stillApplied }),
    summary: sentences.join(' '),
  };
}

/** Each turn's files on their own, oldest first, so that what others did between the turns is spared. */
function changesToRevert(
  held: Held,
  run: Run,
  steps: Step[],
  { turn, path }: { turn?: number; path?: string },
): FileChange[] {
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

async function takeBack(
  { project }: Held,
  request: Omit<RevertRequest, 'contents' | 'environment'>,
): Promise<FileChange[]> {
  const outcome = await revertFiles({
    ...request,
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
