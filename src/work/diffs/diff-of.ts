import fs from 'node:fs';
import { compare, fromStart } from '../../changes/combine';
import type { Diff, Scope } from '../../contract/diff';
import type { Language } from '../../contract/language';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import { plural } from '../../model/text';
import { labelOf } from '../../model/title';
import { changePhrases } from '../phrases/change-phrases';
import { recordedAgent } from '../projects/agents';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed } from '../reading/runs-of';
import {
  combined,
  directoryOf,
  directorySteps,
  notesOn,
  standingReverts,
  turnSteps,
  type Step,
} from './steps';
import { attemptOf, taskSteps } from './task-changes';

/** A reviewer changes nothing, so its diff is the one that it was given. One that is `toApply` starts from the files as they first were. */
export async function diffOf(
  held: Held,
  scope: Scope,
  language: Language = 'en',
  { toApply = false } = {},
): Promise<Diff> {
  const { contents } = held.project;
  const run = authorOf(held, runNamed(held, 'run' in scope ? scope.run : undefined));
  const { steps, against, name } = select(held, run, scope, language);
  const net = await combined(held, steps);
  const own = toApply
    ? await fromStart(
        net,
        steps.map(({ files }) => files),
        contents,
      )
    : net;
  const isReverted = scope.of === 'run' && standingReverts(held, [run]).length > 0;
  return {
    task: held.task.number,
    run: run.number,
    against: scope.of === 'attempts' ? scope.against : undefined,
    title: `${labelOf(held.task)} · ${name}`,
    directory:
      scope.of === 'task' && !fs.existsSync(run.directory)
        ? attemptOf(held, run).directory
        : directoryOf(steps, run),
    files: against ? await compare(await combined(held, against), own, contents) : own,
    notes: [...notesOn(steps, language), ...(isReverted ? [changePhrases[language].revertedSince] : [])],
  };
}

function select(
  held: Held,
  run: Run,
  scope: Scope,
  language: Language,
): { steps: Step[]; against?: Step[]; name: string } {
  const say = changePhrases[language];
  const nameOf = (each: Run) => say.run(recordedAgent(held.project.entry(), each.agent).name, each);
  const name = nameOf(run);
  switch (scope.of) {
    case 'run':
      return { steps: turnSteps(held, [run]), name };
    case 'turn': {
      const all = turnSteps(held, [run]);
      const steps = all.filter(({ turn }) => turn === scope.turn);
      if (steps.length > 0) return { steps, name: say.turn(name, scope.turn) };
      const has = plural(all.length, 'turn');
      throw new DevamError(
        'not-found',
        `Run ${run.number} of #${held.task.number} has no turn ${scope.turn}. It has ${has}.`,
      );
    }
    case 'task':
      return { steps: taskSteps(held, run), name: say.all };
    case 'unseen': {
      const since = held.task.lookedAt ?? 0;
      const steps = directorySteps(held, run).filter(({ endedAt = Infinity }) => endedAt > since);
      return { steps, name: say.unseen };
    }
    case 'attempts': {
      const other = runNamed(held, scope.against);
      const both = `${nameOf(other)} ↔ ${name}`;
      return { steps: attempt(held, run), against: attempt(held, other), name: both };
    }
  }
}

/** The directory as `run` left it: its own steps, and those that it built on. */
function attempt(held: Held, run: Run): Step[] {
  const steps = directorySteps(held, run);
  return steps.slice(0, steps.findLastIndex(({ runId }) => runId === run.id) + 1);
}
