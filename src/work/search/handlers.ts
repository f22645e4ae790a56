import type { searchOperations } from '../../contract/operations/search';
import type { Table } from '../work';
import { searchFile } from './search-file';
import { searchText } from './search-text';

export const searchHandlers: Table<typeof searchOperations> = {
  'search.text': searchText,
  'search.file': searchFile,
};
