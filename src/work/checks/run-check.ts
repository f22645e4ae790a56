import fs from 'node:fs';
import pLimit, { type LimitFunction } from 'p-limit';
import { directoryMissing } from '../../changes/git';
import { msg } from '../../i18n/phrase';
import type { Check } from '../../model/check';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Turn } from '../../model/turn';
import { put, type Change } from '../../store/change';
import { portVariables } from '../changes/ports';
import { runCommand } from '../changes/shell-command';
import type { OpenProject, TaskContext } from '../core/projects';
import { authorOf, runNamed, runsOf } from '../core/run-state';
import { followRedirects } from '../core/task-state';
import { perWork, type Operation, type Work } from '../core/work';
import { recordReport } from '../memory/reports';
import { spreadNews } from '../runs/sync-keeper';
import { OutputExcerpt } from './failure-text';
import { filesIn } from './stale';
import { suggestionsFor } from './suggest';

/** A check, and a fingerprint of the files as it left them. */
export interface Checked {
  check: Check;
  files: string | undefined;
}

/** The owner's checks. Two never run in one directory at once, as they would share its build output. */
export const checksOf = perWork(() => ({
  turns: new Map<string, LimitFunction>(),
  underWay: new Set<Promise<unknown>>(),
  closing: new AbortController(),
}));

export const checkNow: Operation<'check.run'> = async (work, { task, run: number }) => {
  const context = followRedirects(await work.projects.task(task));
  const { project } = context;
  const isUnstarted = number === undefined && runsOf(context).length === 0;
  const run = isUnstarted ? undefined : authorOf(context, runNamed(context, number));
  const lastTurn = () => run && project.store.first('turn', { runId: run.id }, { order: '-number' });
  const before = lastTurn();
  const checked = await runCheck(work, context, { run, turn: before });
  if (!checked) throw new DevamError('unreachable', msg`Devam is handing over. Try again.`);

  const stored = run && project.store.get('run', run.id);
  if (stored) {
    const turn = lastTurn();
    const wasAtRest = turn?.id === before?.id && before?.state !== 'running';
    // A turn keeps the result for the files that it left, unless this is another go at the same files.
    const isTurns = wasAtRest && !stored.checkDue && (!turn?.check || stored.checkedFiles === checked.files);
    const result = wasAtRest ? checked : { ...checked, files: undefined };
    project.commit(context.task, recordCheck(project, result, stored, isTurns ? turn : undefined));
  }
  await spreadNews(work, project, context.task.id);
  return checked.check;
};

/** Runs the project's check where `turn` left its changes. Nothing, if `signal` or the owner's closing ended it. */
export async function runCheck(
  work: Work,
  { project, task }: TaskContext,
  { run, turn, signal }: { run?: Run; turn?: Pick<Turn, 'directory'>; signal?: AbortSignal },
): Promise<Checked | undefined> {
  const directory = turn?.directory ?? run?.directory ?? task.directory;
  const { name, settings } = project.entry();
  const { check: command, checkTimeout } = settings;
  const inherited = await project.environment();
  if (!fs.existsSync(directory)) throw directoryMissing(directory);
  if (!command) {
    const [example = 'npm test'] = suggestionsFor(directory);
    throw new DevamError(
      'not-found',
      msg`${name} has no check. Set devam.check to a command, such as "${example}".`,
    );
  }
  // An agent may have written what the check runs, so that is no more the person than the agent is.
  const environment = { ...inherited, ...(run && (await portVariables(work, run))), DEVAM_RUN: 'check' };

  const { turns, underWay, closing } = checksOf(work);
  const cancelled = AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]);
  const inTurn = turns.get(directory) ?? pLimit(1);
  turns.set(directory, inTurn);
  const checking = inTurn(async (): Promise<Checked | undefined> => {
    const startedAt = work.options.now();
    const excerpt = new OutputExcerpt();
    const { status, timedOut } = await runCommand({
      command,
      directory,
      environment,
      signal: cancelled,
      timeoutMs: checkTimeout * 1000,
      onOutput: (chunk) => excerpt.add(chunk),
    });
    if (cancelled.aborted) return undefined;
    if (timedOut)
      excerpt.add(`\nThe check timed out after ${checkTimeout} s (devam.checkTimeout), and was ended.`);
    const passed = status === 0;
    const output =
      excerpt.finish(passed) || (passed ? '' : `It printed nothing, and its exit status was ${status}.`);
    const check = { command, directory, passed, output, startedAt, endedAt: work.options.now() };
    const files = await filesIn(project, directory);
    return { check: timedOut ? { ...check, timedOut } : check, files };
  });
  underWay.add(checking);
  return checking.finally(() => underWay.delete(checking));
}

/** A result goes to its run, to the task's memory, and to `turn` if it is about the files as that left them. */
export function recordCheck(
  project: OpenProject,
  { check, files }: Checked,
  run: Run,
  turn?: Turn,
): Change[] {
  const { command, passed, output, endedAt: at } = check;
  const by = String(msg`the project's check`);
  return [
    put('run', { ...run, check, checkedFiles: files }),
    ...(turn ? [put('turn', { ...turn, check })] : []),
    ...recordReport(project, run, { kind: 'check', command, passed, output }, { at, turnId: turn?.id, by }),
  ];
}
