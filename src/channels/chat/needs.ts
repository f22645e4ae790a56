import type { ApprovalSummary, TaskSummary } from '../../contract/summaries';
import type { LinkedChat } from './linked-chat';
import type { Outgoing } from './memory';

/** What waits for the person just now. */
export interface Needs {
  needsYou: TaskSummary[];
  approvals: ApprovalSummary[];
}

/** Sends the posts, unless what `key` names has been told already. */
export async function tell(chat: LinkedChat, key: string, posts: Outgoing[]): Promise<void> {
  if (chat.link.told.includes(key)) return;
  for (const post of posts) await chat.post(post);
  chat.remember({ told: [...chat.link.told, key] });
}

export function needKey({ number, need }: TaskSummary): string {
  return `${need?.kind ?? 'nothing'} ${number} ${need?.run ?? 0} ${need?.since ?? 0}`;
}

export function turnKey(task: number, run: number, turn: number): string {
  return `turn ${task} ${run} ${turn}`;
}
