import type { tidyOperations } from '../../contract/operations/tidy';
import { DevamError } from '../../model/errors';
import type { Table } from '../work';

const notYet = () => Promise.reject(new DevamError('refused', 'This build cannot tidy tasks.'));

export const tidyHandlers: Table<typeof tidyOperations> = {
  'tidy.move': notYet,
  'tidy.split': notYet,
  'tidy.merge': notYet,
  'tidy.list': () => [],
  'tidy.undo': notYet,
};
