import fs from 'node:fs';
import path from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { ClaimLog, removeSpentClaims } from '../../changes/claims';
import { directoryMissing } from '../../changes/git';
import { msg } from '../../i18n/phrase';
import type { Check } from '../../model/check';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Turn } from '../../model/turn';
import { newId } from '../../platform/ids';
import { makePrivateDirectory } from '../../platform/paths';
import { put, type Change } from '../../store/change';
import { portVariables } from '../changes/ports';
import { runCommand } from '../changes/shell-command';
import type { OpenProject, TaskContext } from '../core/projects';
import { authorOf, runNamed, runsOf } from '../core/run-state';
import { stoppable } from '../core/stoppable';
import { followRedirects } from '../core/task-state';
import { perWork, type Operation, type Work } from '../core/work';
import { recordReport } from '../memory/reports';
import { spreadNews } from '../runs/sync-keeper';
import { OutputExcerpt } from './failure-text';
import { filesIn, wasInUse } from './stale';
import { suggestionsFor } from './suggest';

/** A check, and a fingerprint of the files as it left them. */
export interface Checked {
  check: Check;
  files: string | undefined;
}

/** The owner's checks. Two never run in one directory at once, as they would share its build output. */
export const checksOf = perWork(({ options }) => {
  // A check's claim on its directory lasts while its file here exists, and a killed owner leaves its files behind.
  const markers = path.join(options.home.root, 'checks');
  fs.rmSync(markers, { recursive: true, force: true });
  return {
    markers,
    turns: new Map<string, LimitFunction>(),
    underWay: new Set<Promise<unknown>>(),
    closing: new AbortController(),
  };
});

export const checkNow: Operation<'check.run'> = async (work, { task, run: number }) => {
  const context = followRedirects(await work.projects.task(task));
  const { project } = context;
  const isUnstarted = number === undefined && runsOf(context).length === 0;
  const run = isUnstarted ? undefined : authorOf(context, runNamed(context, number));
  const lastTurn = () => run && project.store.first('turn', { runId: run.id }, { order: '-number' });
  const before = lastTurn();
  const subject = { kind: 'command', task: context.task.number, run: run?.number } as const;
  const checked = await stoppable(work, subject, (signal) =>
    runCheck(work, context, { run, turn: before, signal }),
  );
  if (!checked)
    throw checksOf(work).closing.signal.aborted
      ? new DevamError('unreachable', msg`Devam is handing over. Try again.`)
      : new DevamError('conflict', msg`The check was stopped, so it has no result.`);

  const stored = run && project.store.get('run', run.id);
  if (stored) {
    const turn = lastTurn();
    const wasAtRest = turn?.id === before?.id && before?.state !== 'running';
    // A turn keeps the result for the files that it left, unless this is another go at the same files.
    const isTurns = wasAtRest && !stored.checkDue && (!turn?.check || stored.checkedFiles === checked.files);
    project.commit(context.task, recordCheck(project, checked, stored, isTurns ? turn : undefined));
  }
  await spreadNews(work, project, context.task.id);
  return checked.check;
};

/** Runs the project's check where `turn` left its changes. Nothing, if `signal` or the owner's closing ended it. */
export async function runCheck(
  work: Work,
  { project, task }: TaskContext,
  { run, turn, signal }: { run?: Run; turn?: Pick<Turn, 'directory'>; signal: AbortSignal },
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
  const environment = { ...inherited, ...(run && (await portVariables(work, run))) };

  const { turns, underWay, closing } = checksOf(work);
  const cancelled = AbortSignal.any([closing.signal, signal]);
  const inTurn = turns.get(directory) ?? pLimit(1);
  turns.set(directory, inTurn);
  const checking = inTurn(async (): Promise<Checked | undefined> => {
    const startedAt = work.options.now();
    const before = await filesIn(project, directory);
    const excerpt = new OutputExcerpt();
    const { status, timedOut } = await claimingWrites(work, project, directory, () =>
      runCommand({
        command,
        directory,
        environment,
        signal: cancelled,
        endsJobs: true,
        timeoutMs: checkTimeout * 1000,
        onOutput: (chunk) => excerpt.add(chunk),
      }),
    );
    if (cancelled.aborted) return undefined;
    if (timedOut)
      excerpt.add(`\nThe check timed out after ${checkTimeout} s (devam.checkTimeout), and was ended.`);
    const passed = status === 0;
    const output =
      excerpt.finish(passed) || (passed ? '' : `It printed nothing, and its exit status was ${status}.`);
    const check = { command, directory, passed, output, startedAt, endedAt: work.options.now() };
    // What changed meanwhile is the check's own doing, unless someone else was at work there.
    const after = await filesIn(project, directory);
    const isFresh = after === before || !wasInUse(work, project, directory, startedAt);
    return { check: timedOut ? { ...check, timedOut } : check, files: isFresh ? after : undefined };
  });
  underWay.add(checking);
  return checking.finally(() => underWay.delete(checking));
}

/** Lets the turns that are open in `directory` know that what is written during `action` may not be their agent's. */
async function claimingWrites<T>(
  work: Work,
  { contents }: OpenProject,
  directory: string,
  action: () => Promise<T>,
): Promise<T> {
  const id = newId();
  const inUseWhile = path.join(makePrivateDirectory(checksOf(work).markers), id);
  fs.writeFileSync(inUseWhile, '');
  const log = new ClaimLog(contents, id);
  try {
    log.add({ type: 'opened', at: Date.now(), directory, author: 'agent', inUseWhile });
    return await action().finally(() => log.add({ type: 'closed', at: Date.now() }));
  } finally {
    fs.rmSync(inUseWhile, { force: true });
    removeSpentClaims(contents);
  }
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
