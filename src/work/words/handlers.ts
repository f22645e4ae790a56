import type { wordOperations } from '../../contract/operations/words';
import type { HandlerTable } from '../core/work';
import { findByWords } from './decide';
import { readWords } from './read-words';
import { actOnChoice, listPending, say, undoLast } from './steps';

export const wordHandlers: HandlerTable<typeof wordOperations> = {
  'words.read': readWords,
  'words.say': say,
  'words.act': actOnChoice,
  'words.undo': undoLast,
  'words.pending': listPending,
  'task.find': findByWords,
};
