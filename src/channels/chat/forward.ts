import type { ApprovalSummary, TaskSummary } from '../../contract/summaries';
import type { TaskRecord } from '../../contract/task-record';
import { awaitsDecision } from '../../contract/unattended';
import { recorded, type Translator } from '../../i18n/phrase';
import { needKey, plain, postOnce, turnKey, type LinkedChat, type Needs } from './linked-chat';
import { approvalPost } from './posts/approval-post';
import { waitingPost } from './posts/backlog-post';
import { findingsPost } from './posts/findings-post';
import { unsentPosts } from './posts/held-post';
import { needPost, resultPosts } from './posts/result-post';
import { recordOf } from './settle-cards';
import type { Link, Outgoing } from './state';

/** How long someone at the desk has to answer before their phone is told. */
const deskMs = 60_000;
/** An older result is no news. `/status` still lists it. */
const newsMs = 24 * 60 * 60 * 1000;

/** An agent can propose tasks by the dozen. The next are told as these are decided. */
const mostStalled = 5;

interface News {
  key: string;
  task: number;
  run?: number;
  since: number;
  posts: () => Outgoing[] | Promise<Outgoing[]>;
}

/**
 * Sends what the chat has yet to hear of: at once for a run that was spoken to from here, and otherwise once it has
 * gone unanswered at the desk. Returns the milliseconds until more is due.
 */
export async function forwardNews(
  chat: LinkedChat,
  { needsYou, approvals }: Needs,
): Promise<number | undefined> {
  await forwardAwaitedResults(chat);
  const oldest = Math.max(chat.link.at, chat.now() - newsMs);
  const undecided = (await chat.devam.call('backlog.list', {})).filter(awaitsDecision).slice(0, mostStalled);
  const results = needsYou.flatMap((task) => newsOf(chat, task)).filter(({ since }) => since >= oldest);
  const waits: number[] = [];
  const pending = approvals.filter(({ state }) => state === 'pending');
  for (const news of [
    ...pending.map((approval) => asked(approval, chat.t)),
    ...results,
    ...undecided.map((task) => stalled(chat, task)),
  ]) {
    if (chat.link.told.includes(news.key)) continue;
    const fromHere = chat.link.awaited.some(({ task, run }) => task === news.task && run === news.run);
    const waitMs = fromHere ? 0 : news.since + deskMs - chat.now();
    if (waitMs > 0) waits.push(waitMs);
    else await postOnce(chat, news.key, await news.posts());
  }
  return waits.length > 0 ? Math.min(...waits, deskMs) : undefined;
}

function asked(approval: ApprovalSummary, t: Translator): News {
  const { id, task, run, askedAt } = approval;
  return {
    key: `approval ${id}`,
    task,
    run,
    since: askedAt,
    posts: () => [approvalPost(approval, t)],
  };
}

function stalled(chat: LinkedChat, task: TaskSummary): News {
  // A task that was held for an approval may later be held for a failure.
  const key = `waiting ${task.number} ${task.waiting?.text ?? ''}`;
  return {
    key,
    task: task.number,
    since: task.touchedAt,
    posts: async () => [await waitingPost(chat, task)],
  };
}

/** A task names only its most pressing need, so results are looked for run by run. */
function newsOf({ devam, t }: LinkedChat, summary: TaskSummary): News[] {
  const { number: task, need, runs } = summary;
  const results = runs
    .filter(({ standing, check }) => standing === 'unread' && check?.state !== 'running')
    .map(({ number: run, turnCount, since }) => ({
      key: turnKey(task, run, turnCount),
      task,
      run,
      since,
      posts: async () =>
        resultPosts(await devam.call('task.show', { task, turns: { limit: 0 } }), run, turnCount, t),
    }));
  if (need?.kind === 'findings' && summary.pullRequest) {
    const posts = async () => {
      const record = await devam.call('task.show', { task, turns: { limit: 0 } });
      return record.findings.some(({ origin, state }) => origin && state === 'open')
        ? [findingsPost(record, t)]
        : [];
    };
    return [...results, { key: needKey(summary), task, since: need.since, posts }];
  }
  if (need?.kind !== 'waiting' && need?.kind !== 'failed') return results;
  const { run, since } = need;
  return [...results, { key: needKey(summary), task, run, since, posts: () => [needPost(summary, need, t)] }];
}

/** The result of words from this chat comes back to it, even if a window at the empty desk counts it as seen. */
async function forwardAwaitedResults(chat: LinkedChat): Promise<void> {
  for (const awaited of chat.link.awaited) {
    const record = await recordOf(chat.devam, awaited.task);
    if (record && !(await forwardAwaitedResult(chat, record, awaited))) continue;
    chat.save({ awaited: chat.link.awaited.filter(({ message }) => message !== awaited.message) });
  }
}

/** Resolves to whether there is nothing more to wait for. */
async function forwardAwaitedResult(
  chat: LinkedChat,
  record: TaskRecord,
  awaited: Link['awaited'][number],
): Promise<boolean> {
  const { task, run, message: id } = awaited;
  const { turns = [], messages = [], check } = record.runs.find(({ number }) => number === run) ?? {};
  const turn = turns.find((each) => each.messages.some((message) => message.id === id));
  if (turn) {
    // The check's outcome is part of the result.
    if (turn.state === 'running' || (check?.state === 'running' && turn === turns.at(-1))) return false;
    await postOnce(chat, turnKey(task, run, turn.number), resultPosts(record, run, turn.number, chat.t));
    // The failure is in that result, and need not be told again as a need.
    if (record.need?.kind === 'failed' && record.need.run === run) await postOnce(chat, needKey(record), []);
    return true;
  }
  // After a hand-off or a retry, it is held for another run.
  const held = unsentPosts(record, chat.t, ['held']).filter(({ message }) => message === id);
  if (held.length > 0) await postOnce(chat, `message ${id}`, held);
  const message = messages.find((each) => each.id === id);
  if (message?.state === 'queued') return false;
  if (message?.state === 'delivered')
    return record.runs.every(({ number, launch }) => number !== run || !launch);
  if (message?.state === 'unconfirmed' || message?.state === 'cancelled') {
    const { t } = chat;
    const outcome =
      message.state === 'cancelled'
        ? t`Your message to #${task} (run ${run}) was cancelled.`
        : t`Your message to #${task} (run ${run}) may not have arrived, and is not sent again.`;
    const text = `${outcome} ${t(recorded(message.because ?? ''))}`;
    await postOnce(chat, `message ${id}`, [plain(text.trim(), { task, run })]);
  }
  return true;
}
