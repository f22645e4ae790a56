import type { Relation, Run } from '../../model/run';
import { followPreamble } from '../briefs/preambles';
import { requireReachable } from '../callers/remote';
import { readNow } from '../diffs/read-now';
import { takeOver } from '../history/take-over';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed, runsOf } from '../reading/runs-of';
import { checkMessage } from '../tasks/check-text';
import { seenChanges } from '../tasks/mark-seen';
import { leadsTo } from '../tidy/leads-to';
import type { Operation } from '../work';
import { followingAgent } from './choose-agent';
import { holdQueue, passOnHeld } from './held-messages';
import { reportSent } from './report-sent';
import { firstPlace, startRun } from './start-run';
import { stopRuns } from './stop-runs';

/** A review, a hand-off, a retry or a rival: a new run and conversation under the same task. */
export const followRun: Operation<'run.follow'> = async (work, input, visitor) => {
  const { id, text = '' } = input;
  if (text) checkMessage(text);
  const held = leadsTo(await work.projects.task(input.task));

  return reportSent(work, held, visitor.caller.language, async () => {
    const { relation, earlier } = whatToFollow(held, input);
    const agent = await followingAgent(work, held.project.entry(), { relation, earlier, named: input.agent });
    requireReachable(agent, visitor.caller);
    const fresh = relation === 'rival' || (relation === 'retry' && input.directory === 'fresh');
    const place = fresh ? 'fresh' : (earlier ?? firstPlace(held.task));
    if (!earlier) {
      const words = { id, text: [held.task.goal, text].filter(Boolean).join('\n\n') };
      return startRun(work, held, { agent, place, words }, visitor);
    }

    const replaces = (relation === 'handoff' || relation === 'retry') && !held.project.store.get('run', id);
    if (replaces && !fresh) {
      // It stops first, so that two agents never write to one directory.
      await takeOver(work, held, earlier);
      await stopRuns(work, held, [earlier]);
    }
    if (replaces && fresh) await holdQueue(work, held, earlier, 'The run was stopped.');
    await readNow(work, held, [earlier]);
    const preamble = await followPreamble(held, { relation, earlier, fresh, hasWords: text !== '' });
    const along = replaces ? [...seenChanges(held, [earlier]), ...passOnHeld(held, earlier, id)] : [];
    const words = { id, text, preamble, along };
    const begun = await startRun(
      work,
      held,
      { agent, place, follows: { relation, runId: earlier.id }, words },
      visitor,
    );
    if (replaces && fresh) await stopRuns(work, held, [earlier]);
    return begun;
  });
};

/** Whatever follows a reviewer is another review of the same work. A task with no run has nothing to follow. */
function whatToFollow(
  held: Held,
  asked: { relation: Relation; run?: number },
): { relation: Relation; earlier?: Run } {
  if (runsOf(held).length === 0 && asked.relation !== 'review') return { relation: asked.relation };
  const named = runNamed(held, asked.run);
  return { relation: named.role === 'review' ? 'review' : asked.relation, earlier: authorOf(held, named) };
}
