import * as z from 'zod';
import { Id, Ordinal } from '../../model/values';
import { Intent, Readings } from '../intent';
import { Result } from '../result';
import { operation } from './operation';

/** `directory` is where the person is: it weights the finder and holds a new task. `task` stands in for the focus. */
const words = { text: z.string(), directory: z.string().optional(), task: Ordinal.optional() };

export const wordOperations = {
  /** Changes nothing, and is quick enough for every keystroke. */
  'words.read': operation(words, Readings),
  /** Reads the words and acts on the best reading, or asks. */
  'words.say': operation({ id: Id, ...words }, Result),
  /** Acts on a reading that the person chose. */
  'words.act': operation({ id: Id, intent: Intent, directory: z.string().optional() }, Result),
};
