import type { Devam } from '../../contract/devam';
import type { TaskRecord } from '../../contract/task-record';
import { hasCode } from '../../model/errors';
import { needKey, type LinkedChat, type Needs } from './linked-chat';
import { outcomeOf } from './posts/approval-post';
import { unsentPosts } from './posts/held-post';
import type { CardOf } from './state';

/** A question about some words means little the day after, and its card holds those words. */
const choicesLastMs = 24 * 60 * 60 * 1000;

/** Takes the buttons off whatever has been answered since, wherever that was. */
export async function settleCards(chat: LinkedChat, { needsYou, approvals }: Needs): Promise<void> {
  for (const { id, at, card } of chat.link.messages) {
    switch (card?.kind) {
      case 'approval':
        if (!approvals.some((approval) => approval.id === card.approval))
          await settleApproval(chat, id, card);
        break;
      case 'waiting':
        if (!needsYou.some((task) => needKey(task) === card.key))
          await chat.settle(id, chat.t`No longer waiting`);
        break;
      case 'findings': {
        const findings = await chat.devam.call('findings.list', { task: card.task }).catch(unlessDeleted);
        const open = findings?.some(
          (finding) => finding.state === 'open' && card.findings.includes(finding.id),
        );
        if (!open) await chat.settle(id, chat.t`None of these is open`);
        break;
      }
      case 'held': {
        const record = await recordOf(chat.devam, card.task);
        const held = record && unsentPosts(record, chat.t).some(({ message }) => message === card.message);
        if (!held) await chat.settle(id, chat.t`No longer waiting`);
        break;
      }
      case 'choices':
      case 'actions':
        if (chat.now() - at > choicesLastMs)
          await chat.settle(
            id,
            'request' in card && card.request ? chat.t`Nothing was done` : chat.t`No longer offered`,
          );
        break;
      case 'rule':
        if (!(await chat.devam.call('rule.list', {})).some((rule) => rule.id === card.rule))
          await chat.settle(id, chat.t`Revoked`);
        break;
      case undefined:
    }
  }
}

export async function settleApproval(
  chat: LinkedChat,
  message: string,
  card: CardOf<'approval'>,
): Promise<string> {
  const record = await recordOf(chat.devam, card.task);
  const outcome = outcomeOf(
    record?.approvals.find(({ id }) => id === card.approval),
    chat,
  );
  await chat.settle(message, outcome);
  return outcome;
}

/** With more turns than can end between two syncs of the chat. */
export function recordOf(devam: Devam, task: number): Promise<TaskRecord | undefined> {
  return devam.call('task.show', { task, turns: { limit: 50 } }).catch(unlessDeleted);
}

function unlessDeleted(error: unknown): undefined {
  if (!hasCode(error, 'not-found')) throw error;
}
