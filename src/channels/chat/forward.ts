import type { Language } from '../../contract/language';
import type { ApprovalSummary, TaskSummary } from '../../contract/summaries';
import { bringResults } from './bring-results';
import type { LinkedChat } from './linked-chat';
import type { Outgoing } from './memory';
import { needKey, tell, turnKey, type Needs } from './needs';
import { approvalPost } from './posts/approval-post';
import { needPost, resultPosts } from './posts/result-post';

/** How long someone at the desk has to answer before their phone is told. */
const deskMs = 60_000;
/** An older result is no news. `/status` still lists it. */
const newsMs = 24 * 60 * 60 * 1000;

interface News {
  key: string;
  task: number;
  run: number;
  since: number;
  posts: () => Outgoing[] | Promise<Outgoing[]>;
}

/**
 * Sends what the chat has yet to hear of: at once for a run that was spoken to from here, and otherwise once it has
 * gone unanswered at the desk. Returns the milliseconds until more is due.
 */
export async function forward(chat: LinkedChat, { needsYou, approvals }: Needs): Promise<number | undefined> {
  await bringResults(chat);
  const oldest = Math.max(chat.link.at, chat.now() - newsMs);
  const results = needsYou.flatMap((task) => newsOf(chat, task)).filter(({ since }) => since >= oldest);
  const waits: number[] = [];
  const pending = approvals.filter(({ state }) => state === 'pending');
  for (const news of [...pending.map((approval) => asked(approval, chat.language)), ...results]) {
    if (chat.link.told.includes(news.key)) continue;
    const fromHere = chat.link.awaited.some(({ task, run }) => task === news.task && run === news.run);
    const waitMs = fromHere ? 0 : news.since + deskMs - chat.now();
    if (waitMs > 0) waits.push(waitMs);
    else await tell(chat, news.key, await news.posts());
  }
  return waits.length > 0 ? Math.min(...waits, deskMs) : undefined;
}

function asked(approval: ApprovalSummary, language: Language): News {
  const { id, task, run, askedAt } = approval;
  return {
    key: `approval ${id}`,
    task,
    run,
    since: askedAt,
    posts: () => [approvalPost(approval, language)],
  };
}

/** A task names only its most pressing need, so results are looked for run by run. */
function newsOf({ devam, language }: LinkedChat, summary: TaskSummary): News[] {
  const { number: task, need, runs } = summary;
  const results = runs
    .filter(({ standing }) => standing === 'unread')
    .map(({ number: run, turnCount, since }) => ({
      key: turnKey(task, run, turnCount),
      task,
      run,
      since,
      posts: async () => resultPosts(await devam.call('task.show', { task }), run, turnCount, language),
    }));
  if (need?.kind !== 'waiting' && need?.kind !== 'failed') return results;
  const { run, since } = need;
  return [
    ...results,
    { key: needKey(summary), task, run, since, posts: () => [needPost(summary, need, language)] },
  ];
}
