import { msg } from '../../i18n/phrase';
import type { Relation, Run } from '../../model/run';
import { currentGoal } from '../../model/task';
import { checkpointRunningTurns } from '../changes/running-turns';
import { checkMessage } from '../core/check-text';
import { requireReachable } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { paragraphs } from '../core/prose';
import { authorOf, runNamed, runsOf } from '../core/run-state';
import { followRedirects, seenChanges } from '../core/task-state';
import type { Operation } from '../core/work';
import { takeOver } from '../import/take-over';
import { followPreamble } from '../memory/preambles';
import { holdQueue, passOnHeld, prepareMessage } from './messages';
import { reportSent } from './report-sent';
import { chooseOptions, inheritedOptions, profileNamed } from './run-options';
import { firstPlace, followingAgent, startRun } from './start-run';
import { stopRuns } from './stop-runs';

/** A review, a hand-off, a retry or a rival: a new run and conversation under the same task. */
export const followRun: Operation<'run.follow'> = async (work, input, connection) => {
  const { id, text = '' } = input;
  if (text) checkMessage(text);
  const context = followRedirects(await work.projects.task(input.task));

  return reportSent(work, context, async () => {
    const { relation, earlier } = whatToFollow(context, input);
    const entry = context.project.entry();
    const named = input.agent ?? profileNamed(entry, input.profile).agent;
    const agent = await followingAgent(work, entry, { relation, earlier, named });
    requireReachable(agent, connection.caller);
    const isReview = relation === 'review';
    const current = earlier && !isReview ? inheritedOptions(entry, earlier, agent) : undefined;
    const choices = { ...input, agent, current, isReview };
    const { options, warnings } = await chooseOptions(work, entry, choices, connection.caller);
    const fresh = relation === 'rival' || (relation === 'retry' && input.directory === 'fresh');
    const place = fresh ? 'fresh' : (earlier ?? firstPlace(context.task));
    // Before the earlier run is stopped, so that a bad attachment changes nothing.
    const { attachments } = await prepareMessage(
      context,
      { agent, directory: context.task.directory, words: { id, text: '', uploads: input.attachments } },
      connection.caller,
    );
    if (!earlier) {
      const words = { id, attachments, text: paragraphs(currentGoal(context.task), text) };
      return startRun(work, context, { agent, options, place, words }, connection);
    }

    const replaces =
      (relation === 'handoff' || relation === 'retry') && !context.project.store.get('run', id);
    if (replaces && !fresh) {
      // It stops first, so that two agents never write to one directory.
      await takeOver(work, context, earlier);
      await stopRuns(work, context, [earlier]);
    }
    if (replaces && fresh) await holdQueue(work, context, earlier, msg`The run was stopped.`);
    await checkpointRunningTurns(work, context, [earlier]);
    const preamble = await followPreamble(context, { relation, earlier, fresh, hasWords: text !== '' });
    const along = replaces ? [...seenChanges(context, [earlier]), ...passOnHeld(context, earlier, id)] : [];
    const words = { id, text, attachments, preamble, along };
    const started = await startRun(
      work,
      context,
      { agent, options, place, follows: { relation, runId: earlier.id }, words },
      connection,
    );
    if (replaces && fresh) await stopRuns(work, context, [earlier]);
    return { ...started, warnings: [...warnings, ...started.warnings] };
  });
};

/** Whatever follows a reviewer is another review of the same work. A task with no run has nothing to follow. */
function whatToFollow(
  context: TaskContext,
  asked: { relation: Relation; run?: number },
): { relation: Relation; earlier?: Run } {
  if (runsOf(context).length === 0 && asked.relation !== 'review') return { relation: asked.relation };
  const named = runNamed(context, asked.run);
  return { relation: named.role === 'review' ? 'review' : asked.relation, earlier: authorOf(context, named) };
}
