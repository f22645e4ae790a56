import type { wordOperations } from '../../contract/operations/words';
import type { HandlerTable } from '../core/work';
import { actOnChoice, say } from './act';
import { findByWords } from './decide';
import { readWords } from './read-words';

export const wordHandlers: HandlerTable<typeof wordOperations> = {
  'words.read': readWords,
  'words.say': say,
  'words.act': actOnChoice,
  'task.find': findByWords,
};
