import type { historyOperations } from '../../contract/operations/history';
import { DevamError } from '../../model/errors';
import type { Table } from '../work';

function notYet(): never {
  throw new DevamError('internal', 'This build cannot read past sessions.');
}

export const historyHandlers: Table<typeof historyOperations> = {
  'history.count': notYet,
  'history.import': notYet,
  'history.cancel': notYet,
  'history.watching': notYet,
  'history.watch': notYet,
};
