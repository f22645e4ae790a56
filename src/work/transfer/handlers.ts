import type { transferOperations } from '../../contract/operations/transfer';
import { DevamError } from '../../model/errors';
import type { Table } from '../work';

const notYet = () => Promise.reject(new DevamError('refused', 'This build cannot do that.'));

export const transferHandlers: Table<typeof transferOperations> = {
  'usage.report': notYet,
  'export.text': notYet,
  'export.file': notYet,
  'project.restore': notYet,
};
