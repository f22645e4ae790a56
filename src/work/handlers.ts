import type { WebSocket } from 'ws';
import type { Devam, InputOf, OperationName } from '../contract/devam';
import { clientOperations, type OwnerEvent } from '../contract/events';
import { operations, type Contract } from '../contract/operations/all';
import { accessOf, Caller } from '../contract/operations/callers';
import { translate, translateAll } from '../i18n/phrase';
import { DevamError, parse } from '../model/errors';
import { Listeners } from '../platform/listeners';
import { createRpcPeer, type Handlers, type Operations } from '../platform/rpc';
import { chatHandlers } from './channels/chat';
import { mcpHandlers } from './channels/mcp/handlers';
import { hello, noteSave, noteWindow, yieldOwnership } from './channels/presence';
import { webHandlers } from './channels/web/handlers';
import type { Connection } from './core/connections';
import type { HandlerTable, Work } from './core/work';
import { checkHandlers } from './checks/handlers';
import { backlogHandlers } from './backlog/handlers';
import { forgeHandlers } from './forge/handlers';
import { conversationHandlers } from './runs/conversation';
import { historyHandlers } from './import/handlers';
import { projectHandlers } from './projects/handlers';
import { changeHandlers, findingHandlers } from './review/handlers';
import { ruleHandlers } from './runs/approval-rules';
import { runHandlers } from './runs/handlers';
import { searchHandlers } from './search/handlers';
import { memoryHandlers } from './tasks/edit-memory';
import { taskHandlers } from './tasks/handlers';
import { tidyHandlers } from './tidy/handlers';
import { transferHandlers } from './transfer/handlers';
import { wordHandlers } from './words/handlers';

/** The function behind each operation of the contract. */
const table: HandlerTable<Contract> = {
  'caller.hello': hello,
  'caller.state': noteWindow,
  'caller.saved': noteSave,
  'owner.pulse': () => undefined,
  'owner.yield': yieldOwnership,

  ...changeHandlers,
  ...findingHandlers,
  ...wordHandlers,
  ...runHandlers,
  ...ruleHandlers,
  ...taskHandlers,
  ...checkHandlers,
  ...backlogHandlers,
  ...forgeHandlers,
  ...conversationHandlers,
  ...memoryHandlers,
  ...projectHandlers,
  ...webHandlers,
  ...chatHandlers,
  ...historyHandlers,
  ...searchHandlers,
  ...tidyHandlers,
  ...transferHandlers,
  ...mcpHandlers,
};

/** The contract, as one caller may use it, in that caller's language. */
function handlersFor(work: Work, connection: Connection): Handlers<Contract> {
  const handlers = Object.entries(table).map(([name, operation]) => {
    const handle = async (input: never) => {
      try {
        checkAllowed(name as OperationName, connection.caller);
        return translateAll<unknown>(await operation(work, input, connection), connection.caller.language);
      } catch (error) {
        if (!(error instanceof DevamError)) throw error;
        throw new DevamError(error.code, translate(error.text, connection.caller.language), { cause: error });
      }
    };
    return [name, handle];
  });
  return Object.fromEntries(handlers) as Handlers<Contract>;
}

const refusals = {
  untrusted: 'This workspace is not trusted, so Devam only reads here. Trust it to go on.',
  run: 'That cannot be done from inside a run. Do it from a terminal of your own.',
  remote: 'That can only be done at the desk, in the editor or on the command line.',
  mcp: "Devam's tools only read this project's record, and add notes, findings and proposals.",
};

/** Throws unless the operation's declaration lets this caller in. */
function checkAllowed(name: OperationName, caller: Caller): void {
  const access = accessOf(caller);
  if (access === 'desk' || operations[name].access.includes(access)) return;
  throw new DevamError(access === 'untrusted' ? 'untrusted' : 'refused', refusals[access]);
}

/** Serves the contract on one socket. Until it says hello, a caller may only read. */
export function serveSocket(work: Work, socket: WebSocket): void {
  const connection: Connection = {
    caller: Caller.parse({ channel: 'cli', trusted: false }),
    send: (event) => peer.call('event', event).catch(() => undefined),
  };
  const peer = createRpcPeer(socket, {
    ours: operations,
    handlers: handlersFor(work, connection),
    theirs: clientOperations,
  });
  void peer.closed.then(work.connections.join(connection));
}

/** The contract for a caller in the owner's own process, with the same checks as on a socket. */
export function connectInProcess(work: Work, caller: InputOf<'caller.hello'>): Devam & { close(): void } {
  const listeners = new Listeners<OwnerEvent>();
  const connection: Connection = {
    caller: Caller.parse(caller),
    send: (event) => Promise.resolve(event).then(listeners.emit.bind(listeners)),
  };
  const handlers = handlersFor(work, connection) as Record<string, (input: unknown) => unknown>;
  return {
    async call(name, input) {
      const schemas: Operations[string] = operations[name];
      const answer = await handlers[name]?.(parse(schemas.input, input, `The request "${name}"`));
      return parse(schemas.output, answer, `The answer to "${name}"`) as never;
    },
    onEvent: listeners.add,
    close: work.connections.join(connection),
  };
}
