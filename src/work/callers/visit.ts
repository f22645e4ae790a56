import type { WebSocket } from 'ws';
import type { Devam, InputOf } from '../../contract/devam';
import { clientOperations, type OwnerEvent } from '../../contract/events';
import { operations } from '../../contract/operations/all';
import { Caller } from '../../contract/operations/callers';
import { parse } from '../../model/errors';
import { Listeners } from '../../platform/listeners';
import { talk, type Operations } from '../../platform/rpc';
import { handlersFor } from '../handlers';
import type { Work } from '../work';
import type { Visitor } from './audience';

/** Serves the contract on one socket. Until it says hello, a caller may only read. */
export function receive(work: Work, socket: WebSocket): void {
  const visitor: Visitor = {
    caller: Caller.parse({ channel: 'cli', trusted: false }),
    send: (event) => peer.call('event', event).catch(() => undefined),
  };
  const peer = talk(socket, {
    ours: operations,
    handlers: handlersFor(work, visitor),
    theirs: clientOperations,
  });
  void peer.closed.then(work.audience.join(visitor));
}

/** The contract for a caller in the owner's own process, with the same checks as on a socket. */
export function visit(work: Work, caller: InputOf<'caller.hello'>): Devam & { close(): void } {
  const listeners = new Listeners<OwnerEvent>();
  const visitor: Visitor = {
    caller: Caller.parse(caller),
    send: (event) => Promise.resolve(event).then(listeners.emit.bind(listeners)),
  };
  const handlers = handlersFor(work, visitor) as Record<string, (input: unknown) => unknown>;
  return {
    async call(name, input) {
      const schemas: Operations[string] = operations[name];
      const answer = await handlers[name]?.(parse(schemas.input, input, `The request "${name}"`));
      return parse(schemas.output, answer, `The answer to "${name}"`) as never;
    },
    onEvent: listeners.add,
    close: work.audience.join(visitor),
  };
}
