import type { Intent } from '../../contract/intent';
import type { Language } from '../../contract/language';
import type { Intent as Routed } from '../../routing/decision';
import { asksToFixFindings } from '../../routing/fix-findings';
import type { Held } from '../projects/open-project';
import { currentRun, replacementOf, runsOf } from '../reading/runs-of';
import { leadsTo } from '../tidy/leads-to';

/** Completes what the router read with what only the record knows: which run is meant, and whether findings wait. */
export function intentFor(named: Held, routed: Routed, language: Language): Intent {
  const held = leadsTo(named);
  const task = held.task.number;
  const runs = runsOf(held);
  const lastBy = (agent: string | undefined, role?: string) =>
    runs.findLast(
      (run) => (agent === undefined || run.agent === agent) && (role === undefined || run.role === role),
    );

  switch (routed.action) {
    case 'continue': {
      const { instruction, agent, reviewer } = routed;
      if (reviewer) return { action: 'continue', task, run: lastBy(agent, 'review')?.number, instruction };
      const hasFindings = held.project.store.count('finding', { taskId: held.task.id, state: 'open' }) > 0;
      const fixes = hasFindings && instruction ? asksToFixFindings(instruction) : undefined;
      if (fixes === 'only') return { action: 'findings', task };
      if (fixes) return { action: 'findings', task, instruction };
      if (agent === undefined || agent === currentRun(held, runs)?.agent)
        return { action: 'continue', task, instruction };
      const run = lastBy(agent);
      if (!run) return { action: 'handoff', task, agent, instruction };
      const takeBack = replacementOf(held, run) && true;
      return { action: 'continue', task, run: run.number, instruction, takeBack };
    }
    case 'review': {
      const { agent, author, instruction } = routed;
      return {
        action: 'review',
        task,
        agent,
        instruction,
        run: author ? lastBy(author, 'work')?.number : undefined,
      };
    }
    case 'recall':
      return { action: 'recall', task, from: routed.from, to: routed.to, language };
    case 'handoff':
      return { action: 'handoff', task, agent: routed.agent, instruction: routed.instruction };
    case 'retry':
      return {
        action: 'retry',
        task,
        agent: routed.agent,
        directory: routed.directory,
        instruction: routed.instruction,
      };
    case 'stop':
      return { action: 'stop', task, instruction: routed.instruction, hold: routed.hold };
    default:
      return { action: routed.action, task };
  }
}
