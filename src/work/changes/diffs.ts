import fs from 'node:fs';
import { relativeTo } from '../../changes/added-directories';
import { compareAttempts, rebaseOnFirstVersions } from '../../changes/combine';
import { gitText, unlessGitFails } from '../../changes/git';
import { patchOf, type ObjectFormat } from '../../changes/patch';
import type { Diff, Scope } from '../../contract/diff';
import { counted, joined, msg, translateAll, type Text } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import type { Run } from '../../model/run';
import { labelOf } from '../../model/task';
import { put } from '../../store/change';
import { recordedAgent } from '../core/agents';
import { ownEnvironment } from '../core/environments';
import type { OpenProject, TaskContext } from '../core/projects';
import { authorOf, runNamed, runsOf } from '../core/run-state';
import { freshTask, seenChanges } from '../core/task-state';
import type { Operation } from '../core/work';
import { checkpointRunningTurns } from './running-turns';
import {
  combineSteps,
  directoryOf,
  directorySteps,
  isAtOrUnder,
  notesOn,
  recordedSteps,
  runsIn,
  sinceUpdate,
  standingReverts,
  turnSteps,
  type Step,
} from './steps';
import { attemptOf, taskSteps } from './task-changes';

export const listChanges: Operation<'changes.list'> = async (work, { task, scope, look }, { caller }) => {
  const context = await work.projects.task(task);
  if (!look || !caller.trusted) return buildDiff(context, scope);
  await checkpointRunningTurns(work, context, runsOf(context));
  const lookedAt = work.options.now();
  const diff = await buildDiff(context, scope);
  // One turn, or two attempts side by side, is not a look at everything that is new.
  if (scope.of !== 'turn' && scope.of !== 'attempts') {
    const seen = seenChanges(context, [runNamed(context, diff.run)]);
    context.project.commit(context.task, [put('task', { ...freshTask(context), lookedAt }), ...seen]);
  }
  return diff;
};

export const makePatch: Operation<'changes.patch'> = async (work, { task, scope, path = '' }) => {
  const context = await work.projects.task(task);
  await checkpointRunningTurns(work, context, runsOf(context));
  const whole = await buildDiff(context, scope, { toApply: true });
  const diff = { ...whole, files: whole.files.filter((file) => isAtOrUnder(path, file.path)) };
  const patch = await patchOf(
    relativeTo(diff.directory, diff.files),
    context.project.contents,
    await objectFormat(context.project),
  );
  return { diff, patch: patch.toString('base64') };
};

async function objectFormat(project: OpenProject): Promise<ObjectFormat> {
  const place = { directory: project.entry().root, environment: ownEnvironment() };
  if (!fs.existsSync(place.directory)) return 'sha1';
  const format = await gitText(place, ['rev-parse', '--show-object-format']).catch(unlessGitFails);
  return format === 'sha256' ? format : 'sha1';
}

export const readContents: Operation<'changes.read'> = async (work, { task, hash }) => {
  const { project } = await work.projects.task(task);
  const bytes = await project.contents.read(hash);
  if (bytes.length > limits.textBytes)
    throw new DevamError(
      'too-large',
      msg`This file is over ${limits.textBytes / 2 ** 20} MiB, which is too large to show.`,
    );
  return bytes.toString('base64');
};

/** A diff in English, for an agent. */
export async function diffOf(context: TaskContext, scope: Scope): Promise<Diff> {
  return translateAll<Diff>(await buildDiff(context, scope), 'en');
}

/** A review's diff is its author's. With `toApply`, files start from their first versions, so that a patch applies there. */
async function buildDiff(
  context: TaskContext,
  scope: Scope,
  { toApply = false } = {},
): Promise<Omit<Diff, 'title' | 'notes'> & { title: Text; notes: Text[] }> {
  const { contents } = context.project;
  const run = authorOf(context, runNamed(context, 'run' in scope ? scope.run : undefined));
  const { steps, against, name } = selectSteps(context, run, scope);
  const net = await combineSteps(context, steps);
  const own = toApply
    ? await rebaseOnFirstVersions(
        net,
        steps.map(({ files }) => files),
        contents,
      )
    : net;
  const notes = notesOn(steps);
  if (scope.of === 'run' && standingReverts(context, [run]).length > 0)
    notes.push(msg`You have reverted some or all of this since. The task's changes show what stands.`);
  return {
    task: context.task.number,
    run: run.number,
    against: scope.of === 'attempts' ? scope.against : undefined,
    title: joined([labelOf(context.task), name], ' · '),
    directory:
      scope.of === 'task' && !fs.existsSync(run.directory)
        ? attemptOf(context, run).directory
        : directoryOf(steps, run),
    files: against ? await compareAttempts(await combineSteps(context, against), own, contents) : own,
    notes,
  };
}

function selectSteps(
  context: TaskContext,
  run: Run,
  scope: Scope,
): { steps: Step[]; against?: Step[]; name: Text } {
  const nameOf = ({ agent, number }: Run) =>
    msg`${recordedAgent(context.project.entry(), agent).name} (run ${number})`;
  const name = nameOf(run);
  switch (scope.of) {
    case 'run':
      return { steps: sinceUpdate(context, [run], turnSteps(context, [run])), name };
    case 'turn': {
      const all = turnSteps(context, [run]);
      const steps = all.filter(({ turn }) => turn === scope.turn);
      if (steps.length > 0) return { steps, name: msg`${name}, turn ${scope.turn}` };
      throw new DevamError(
        'not-found',
        msg`Run ${run.number} of #${context.task.number} has no turn ${scope.turn}. It has ${counted(all.length, 'turn')}.`,
      );
    }
    case 'task':
      return { steps: taskSteps(context, run), name: msg`all changes` };
    case 'unseen': {
      const since = context.task.lookedAt ?? 0;
      const steps = recordedSteps(context, runsIn(context, run)).filter(
        ({ endedAt = Infinity }) => endedAt > since,
      );
      return { steps, name: msg`since you last looked` };
    }
    case 'attempts': {
      const other = runNamed(context, scope.against);
      const both = joined([nameOf(other), name], ' ↔ ');
      return { steps: stepsUpTo(context, run), against: stepsUpTo(context, other), name: both };
    }
  }
}

/** The directory as `run` left it: its own steps, and those that it built on. */
function stepsUpTo(context: TaskContext, run: Run): Step[] {
  const steps = directorySteps(context, run);
  return steps.slice(0, steps.findLastIndex(({ runId }) => runId === run.id) + 1);
}
