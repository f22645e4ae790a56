import { createHash } from 'node:crypto';
import type { Overview } from '../../contract/summaries';
import type { LinkedChat } from './linked-chat';
import type { Focus } from './memory';
import type { Said } from './service';

/** A service dates a message to the second. */
const grainMs = 1000;

/**
 * The focus that a message was written under. It may have waited, or be a second try after a failure, while the person
 * spoke to another task elsewhere. `unknown` is for a focus that has moved since, from where the chat did not see.
 */
export async function focusWhenWritten(chat: LinkedChat, said: Said): Promise<Focus | null | 'unknown'> {
  const { failed, focuses = [] } = chat.link;
  if (failed?.hash === hashOf(said)) return failed.focus;
  const { focus } = await chat.devam.call('overview', {});
  const writtenBy = said.sentAt + grainMs;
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
  chat.remember({
    focuses:
      last?.task === task
        ? [...focuses.slice(0, -1), { ...last, at }]
        : [...focuses, { task, since: at, at }],
  });
}

/** A message moves the focus as of when it was written, so those that waited behind it follow it. */
export function noteSent(chat: LinkedChat, { sentAt }: Said, task: number): void {
  const { focuses = [] } = chat.link;
  const [before, after] = [
    focuses.filter(({ since }) => since < sentAt + grainMs),
    focuses.filter(({ since }) => since >= sentAt + grainMs),
  ];
  if (before.at(-1)?.task !== task)
    chat.remember({ focuses: [...before, { task, since: sentAt, at: sentAt }, ...after] });
}

/** With no `focus`, the message did not fail. */
export function noteFailure(chat: LinkedChat, said: Said, focus: Focus | null): void {
  if (focus ?? chat.link.failed) chat.remember({ failed: focus ? { hash: hashOf(said), focus } : undefined });
}

function hashOf({ text = '' }: Said): string {
  return createHash('sha256').update(text.trim()).digest('hex');
}
