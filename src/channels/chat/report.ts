import type { Result, Sent } from '../../contract/result';
import { plain, type LinkedChat } from './linked-chat';
import type { Outgoing } from './memory';
import { replyPhrases } from './phrases/reply-phrases';
import { changesPost } from './posts/changes-post';
import { choicesPost } from './posts/choices-post';
import { findingsPost } from './posts/findings-post';

/** The replies that tell what came of a request. `message` is the chat message that made it. */
export async function report(
  chat: LinkedChat,
  result: Result,
  request: { id: string; message: string },
): Promise<Outgoing[]> {
  const { devam, language } = chat;
  switch (result.action) {
    case 'ask':
      return [
        choicesPost({ request: request.id, question: result.summary, choices: result.choices }, language),
      ];
    case 'recall':
      return [plain(result.recall.text, result.task === undefined ? undefined : { task: result.task })];
    case 'diff':
      return [await changesPost(chat, { task: result.task })];
    case 'findings':
      return [findingsPost(await devam.call('task.show', { task: result.task }), language)];
    case 'stop':
    case 'done':
      return [plain(result.summary, { task: result.task })];
    default:
      return [await reportSent(chat, result, request.message)];
  }
}

/** Says which task and run took a message, and has its result brought to this chat. */
export async function reportSent(chat: LinkedChat, sent: Sent, chatMessage: string): Promise<Outgoing> {
  const { task, run, message, summary, warnings } = sent;
  const about = { task, run };
  chat.note({ at: chat.now(), ...chat.recall(chatMessage), id: chatMessage, about });
  if (run && message && message.state !== 'noted') {
    const others = chat.link.awaited.filter((each) => each.message !== message.id);
    chat.remember({ awaited: [...others, { task, run, message: message.id }] });
  }
  const approvals = message?.state === 'queued' ? await chat.devam.call('approval.list', {}) : [];
  const held = approvals.some((approval) => approval.task === task && approval.run === run)
    ? [replyPhrases[chat.language].approvalFirst]
    : [];
  return plain([summary, ...warnings, ...held].join('\n'), about);
}
