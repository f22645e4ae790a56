import { Need } from '../../contract/summaries';
import type { Language } from '../../i18n/languages';
import { oneLine } from '../../model/text';
import type { Store } from '../../store/store';
import { headlineOf } from './describe-ask';
import { needPhrases } from './phrases/need-phrases';
import { detailOf, type RunState } from './run-state';

/** What a run needs from the person, if anything. */
export function needOf(store: Store, state: RunState, language: Language): Need | undefined {
  const say = needPhrases[language];
  const { run, launch, lastTurn, standing, queued, since } = state;
  const need = (kind: Need['kind'], text: string) => ({
    kind,
    run: run.number,
    text: oneLine(text, 300),
    since,
  });

  const approval = launch && store.first('approval', { state: ['pending', 'answer-sent'], runId: run.id });
  if (approval)
    return {
      ...need('approval', headlineOf(approval.ask, language)),
      since: approval.askedAt,
      approval: approval.id,
    };
  if (standing === 'waiting') return need('waiting', detailOf(state, language) ?? say.waiting);

  const held = store.count('message', { runId: run.id, state: 'held' });
  const onHold = held > 0 ? need('held', say.held(held)) : undefined;
  const stalled = !launch && queued > 0;
  if (stalled || (lastTurn?.unseen && (standing === 'failed' || standing === 'interrupted'))) {
    const cause = oneLine(detailOf(state, language) ?? say.undelivered(queued), onHold ? 200 : 300);
    return need('failed', onHold ? `${cause} · ${onHold.text}` : cause);
  }
  if (standing === 'starting' || standing === 'working') return onHold;

  const findings = run.role === 'review' ? openFindings(store, state) : 0;
  if (findings > 0) return { ...need('findings', say.findings(findings)), since: lastTurn?.endedAt ?? since };
  if (!lastTurn?.unseen) return onHold;
  return need('unread', store.get('turn', lastTurn.id)?.answer ?? say.finished);
}

export function openFindings(store: Store, { run }: RunState): number {
  return store.count('finding', { taskId: run.taskId, reviewerId: run.id, state: 'open' });
}

/** Sorts the more pressing first, and among equals what has waited longest. */
export function byUrgency(a: Need, b: Need): number {
  const rank = ({ kind }: Need) => Need.shape.kind.options.indexOf(kind);
  return rank(a) - rank(b) || a.since - b.since;
}
