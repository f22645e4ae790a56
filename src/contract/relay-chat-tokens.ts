import type { Devam } from './devam';
import type { ChatTokens } from './operations/chat';

/**
 * Keeps the bots answering across a change of owner, without writing a token down. A process that could take over
 * holds a copy of the owner's tokens in memory, and gives them to each new owner, itself included. `own` are those
 * that it has anyway.
 */
export function relayChatTokens(
  devam: Pick<Devam, 'call'> & { onEvent(listener: Parameters<Devam['onEvent']>[0]): unknown },
  own: ChatTokens = {},
): void {
  let tokens = own;
  // A new connection and every change of a token are both announced by an event that names no task.
  devam.onEvent((event) => {
    if (event.type !== 'changed' || event.tasks) return;
    devam.call('chat.relay', { tokens }).then(
      (inUse) => (tokens = { ...own, ...inUse }),
      // An untrusted window is refused. It cannot become the owner either.
      () => undefined,
    );
  });
}
