import { createHash } from 'node:crypto';
import type { Overview } from '../../contract/summaries';
import type { LinkedChat } from './linked-chat';
import type { IncomingMessage } from './service';
import type { Focus } from './state';

/** A service dates a message to the second. */
const grainMs = 1000;

/**
 * The focus that a message was written under. It may have waited, or be a second try after a failure, while the person
 * spoke to another task elsewhere. `unknown` is for a focus that has moved since, from where the chat did not see.
 */
export async function focusWhenWritten(
  chat: LinkedChat,
  incoming: IncomingMessage,
): Promise<Focus | null | 'unknown'> {
  const { failed, focuses = [] } = chat.link;
  if (failed?.hash === hashOf(incoming)) return failed.focus;
  const { focus } = await chat.devam.call('overview', {});
  const writtenBy = incoming.sentAt + grainMs;
  if (!focus) return null;
  if (focus.at < writtenBy) return { task: focus.task.number, at: focus.at };
  const then = focuses.findLast(({ since }) => since < writtenBy);
  return then ? { task: then.task, at: then.at } : 'unknown';
}

export function noteFocus(chat: LinkedChat, focus: Overview['focus']): void {
  const { focuses = [] } = chat.link;
  const last = focuses.at(-1);
  if (!focus || (last?.task === focus.task.number && last.at === focus.at)) return;
  const {
    task: { number: task },
    at,
  } = focus;
  chat.save({
    focuses:
      last?.task === task
        ? [...focuses.slice(0, -1), { ...last, at }]
        : [...focuses, { task, since: at, at }],
  });
}

/** A message moves the focus as of when it was written, so those that waited behind it follow it. */
export function noteSent(chat: LinkedChat, { sentAt }: IncomingMessage, task: number): void {
  const { focuses = [] } = chat.link;
  const [before, after] = [
    focuses.filter(({ since }) => since < sentAt + grainMs),
    focuses.filter(({ since }) => since >= sentAt + grainMs),
  ];
  if (before.at(-1)?.task !== task)
    chat.save({ focuses: [...before, { task, since: sentAt, at: sentAt }, ...after] });
}

/** With no `focus`, the message did not fail. */
export function noteFailure(chat: LinkedChat, incoming: IncomingMessage, focus: Focus | null): void {
  if (focus ?? chat.link.failed) chat.save({ failed: focus ? { hash: hashOf(incoming), focus } : undefined });
}

function hashOf({ text = '' }: IncomingMessage): string {
  return createHash('sha256').update(text.trim()).digest('hex');
}
