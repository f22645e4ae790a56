import { always, isSameAnswer, type Approval } from '../../model/approval';
import { put } from '../../store/change';
import { applyRules } from './answer-approval';
import type { Recorder } from './record-session';
import { withSoundOffer } from './approval-rules';

export const recordAsked: Recorder<'asked'> = ({ work, project, launch, at }, { approvalId: id, ask }) => {
  const { taskId, runId, id: launchId } = launch;
  return {
    changes: [
      put('approval', {
        id,
        taskId,
        runId,
        launchId,
        ask: withSoundOffer(ask),
        state: 'pending',
        askedAt: at,
      }),
    ],
    afterwards: () => applyRules(work, project, taskId),
  };
};

export const recordSettled: Recorder<'settled'> = (
  { work, project, launch, at },
  { approvalId, by, answer },
) => {
  const { store } = project;
  const approval = store.get('approval', approvalId);
  if (!approval) return {};
  // The answer that the agent took need not be the last one sent.
  const sent = [...(approval.failedSends ?? []), approval.answered];
  const taken = answer ? sent.find((each) => isSameAnswer(each?.answer, answer)) : approval.answered;
  const outcomes = {
    devam: { state: 'resolved', answered: taken },
    terminal: { state: 'resolved', answered: { answer, channel: 'terminal', at } },
    nobody: { state: 'expired', answered: undefined },
  } satisfies Record<typeof by, Partial<Approval>>;

  // The agent says so too, a moment later. Whoever answered and then waits must not find it still waiting.
  const wasLast = store.count('approval', { launchId: launch.id, state: ['pending', 'answer-sent'] }) === 1;
  const inTurn = store.count('turn', { runId: launch.runId, state: 'running' }) > 0;
  const goesOn = wasLast && inTurn && launch.activity === 'waiting';
  return {
    changes: [put('approval', { ...approval, ...outcomes[by], failedSends: undefined })],
    launch: goesOn ? { activity: 'working', waitingFor: undefined, since: at } : {},
    // A new rule may cover other requests that wait.
    afterwards: () =>
      answer?.decision === 'allow' && answer.choice === always && applyRules(work, project, launch.taskId),
  };
};
