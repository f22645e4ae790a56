import type { TaskRecord } from '../../contract/task-record';
import { plain, type LinkedChat } from './linked-chat';
import type { Link } from './memory';
import { needKey, tell, turnKey } from './needs';
import { replyPhrases } from './phrases/reply-phrases';
import { heldPosts } from './posts/held-post';
import { resultPosts } from './posts/result-post';
import { recordOf } from './settle-cards';

/** The result of words from this chat comes back to it, even if a window at the empty desk counts it as seen. */
export async function bringResults(chat: LinkedChat): Promise<void> {
  for (const awaited of chat.link.awaited) {
    const record = await recordOf(chat.devam, awaited.task);
    if (record && !(await bringResult(chat, record, awaited))) continue;
    chat.remember({ awaited: chat.link.awaited.filter(({ message }) => message !== awaited.message) });
  }
}

/** Resolves to whether there is nothing more to wait for. */
async function bringResult(
  chat: LinkedChat,
  record: TaskRecord,
  awaited: Link['awaited'][number],
): Promise<boolean> {
  const { task, run, message: id } = awaited;
  const { turns = [], messages = [] } = record.runs.find(({ number }) => number === run) ?? {};
  const turn = turns.find((each) => each.messages.some((message) => message.id === id));
  if (turn) {
    if (turn.state === 'running') return false;
    await tell(chat, turnKey(task, run, turn.number), resultPosts(record, run, turn.number, chat.language));
    // The failure is in that result, and need not be told again as a need.
    if (record.need?.kind === 'failed' && record.need.run === run) await tell(chat, needKey(record), []);
    return true;
  }
  // After a hand-off or a retry, it is held for another run.
  const held = heldPosts(record, chat.language).filter(({ message }) => message === id);
  if (held.length > 0) await tell(chat, `message ${id}`, held);
  const message = messages.find((each) => each.id === id);
  if (message?.state === 'queued') return false;
  if (message?.state === 'delivered')
    return record.runs.every(({ number, launch }) => number !== run || !launch);
  if (message?.state === 'unconfirmed' || message?.state === 'cancelled') {
    const text = `${replyPhrases[chat.language][message.state](task, run)} ${message.because ?? ''}`;
    await tell(chat, `message ${id}`, [plain(text.trim(), { task, run })]);
  }
  return true;
}
