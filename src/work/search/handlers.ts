import type { searchOperations } from '../../contract/operations/search';
import type { HandlerTable } from '../core/work';
import { searchFile } from './search-file';
import { searchText } from './search-text';

export const searchHandlers: HandlerTable<typeof searchOperations> = {
  'search.text': searchText,
  'search.file': searchFile,
};
