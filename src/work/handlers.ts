import type { OperationName } from '../contract/devam';
import type { Contract } from '../contract/operations/all';
import { translate, translateAll } from '../i18n/phrase';
import { DevamError } from '../model/errors';
import type { Handlers } from '../platform/rpc';
import { askingHandlers } from './asking/handlers';
import type { Visitor } from './callers/audience';
import { checkAllowed } from './callers/permissions';
import { hello, noteSave, noteWindow, yieldOwnership } from './callers/presence';
import { chatHandlers } from './chat/handlers';
import { changeHandlers } from './diffs/handlers';
import { findingHandlers } from './findings/handlers';
import { historyHandlers } from './history/handlers';
import { projectHandlers } from './projects/handlers';
import { runHandlers } from './runs/handlers';
import { searchHandlers } from './search/handlers';
import { taskHandlers } from './tasks/handlers';
import { tidyHandlers } from './tidy/handlers';
import { transferHandlers } from './transfer/handlers';
import { webHandlers } from './web/handlers';
import { wordHandlers } from './words/handlers';
import type { Table, Work } from './work';

/** The function behind each operation of the contract. */
const table: Table<Contract> = {
  'caller.hello': hello,
  'caller.state': noteWindow,
  'caller.saved': noteSave,
  'owner.pulse': () => undefined,
  'owner.yield': yieldOwnership,

  ...changeHandlers,
  ...findingHandlers,
  ...wordHandlers,
  ...runHandlers,
  ...taskHandlers,
  ...projectHandlers,
  ...webHandlers,
  ...chatHandlers,
  ...historyHandlers,
  ...searchHandlers,
  ...tidyHandlers,
  ...transferHandlers,
  ...askingHandlers,
};

/** The contract, as one visitor may use it, in that visitor's language. */
export function handlersFor(work: Work, visitor: Visitor): Handlers<Contract> {
  const handlers = Object.entries(table).map(([name, operation]) => {
    const handle = async (input: never) => {
      try {
        checkAllowed(name as OperationName, visitor.caller);
        return translateAll<unknown>(await operation(work, input, visitor), visitor.caller.language);
      } catch (error) {
        if (!(error instanceof DevamError)) throw error;
        throw new DevamError(error.code, translate(error.text, visitor.caller.language), { cause: error });
      }
    };
    return [name, handle];
  });
  return Object.fromEntries(handlers) as Handlers<Contract>;
}
