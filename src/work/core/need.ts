import { gist } from '../../contract/gist';
import type { Need } from '../../contract/summaries';
import { counted, joined, msg, Phrase, translate, type Text } from '../../i18n/phrase';
import type { Check } from '../../model/check';
import { oneLine } from '../../model/text';
import type { Store } from '../../store/store';
import { askHeadline } from './describe-ask';
import { detailOf, isChecking, type RunState } from './run-state';

export type RunNeed = Omit<Need, 'text'> & { text: Text };

/** What a run needs from the person, if anything. */
export function needOf(store: Store, state: RunState): RunNeed | undefined {
  const { run, launch, lastTurn, standing, queued, since } = state;
  const need = (kind: Need['kind'], text: Text) => ({
    kind,
    run: run.number,
    text: shorten(text, 300),
    since,
  });

  const approval = launch && store.first('approval', { state: ['pending', 'answer-sent'], runId: run.id });
  if (approval) {
    return { ...need('approval', askHeadline(approval.ask)), since: approval.askedAt, approval: approval.id };
  }
  if (standing === 'waiting')
    return need('waiting', detailOf(state) ?? msg`It waits for you in its terminal.`);

  const held = store.count('message', { runId: run.id, state: 'held' });
  const onHold = held > 0 ? need('held', describeHeld(held)) : undefined;
  const stalled = !launch && queued > 0;
  if (stalled || (lastTurn?.unseen && (standing === 'failed' || standing === 'interrupted'))) {
    const cause = detailOf(state) ?? msg`${counted(queued, 'message')} not delivered. Continue to send.`;
    return need('failed', onHold ? joined([shorten(cause, 200), onHold.text], ' · ') : cause);
  }
  if (standing === 'starting' || standing === 'working' || isChecking(state)) return onHold;
  if (lastTurn?.unseen && run.check?.passed === false && run.check.endedAt >= lastTurn.startedAt)
    return need('failed', describeFailure(run.check));

  const findings = openFindings(store, state);
  if (findings > 0)
    return { ...need('findings', counted(findings, 'finding')), since: lastTurn?.endedAt ?? since };
  if (!lastTurn?.unseen) return onHold;
  const answer = store.get('turn', lastTurn.id)?.answer;
  return need('unread', answer === undefined ? msg`Finished.` : gist(answer, 300));
}

function describeFailure({ command, sequel, timedOut }: Check): Phrase {
  const name = oneLine(command, 80);
  if (sequel === 'repeated') return msg`The check (${name}) failed in the same way again.`;
  if (sequel === 'no-tries') return msg`The check (${name}) still fails after three tries to mend it.`;
  return timedOut ? msg`The check (${name}) ran out of time.` : msg`The check (${name}) failed.`;
}

export function describeHeld(count: number): Phrase {
  return msg`${counted(count, 'message')} held, for you to send, edit or drop.`;
}

/** How many are open of the findings that a reviewer made, or that came from the pull request about a run's work. */
export function openFindings(store: Store, { run }: RunState): number {
  const open = { taskId: run.taskId, state: 'open' } as const;
  return run.role === 'review'
    ? store.count('finding', { ...open, reviewerId: run.id })
    : store.count('finding', { ...open, runId: run.id, origin: ['comment', 'check'] });
}

function shorten(text: Text, length: number): Phrase {
  return new Phrase((language) => oneLine(translate(text, language), length));
}
