import type { wordOperations } from '../../contract/operations/words';
import type { Table } from '../work';
import { actOnChoice, say } from './act';
import { readWords } from './read-words';

export const wordHandlers: Table<typeof wordOperations> = {
  'words.read': readWords,
  'words.say': say,
  'words.act': actOnChoice,
};
