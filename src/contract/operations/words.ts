import * as z from 'zod';
import { Id, Ordinal, Time } from '../../model/values';
import { Choice, Intent, Readings } from '../intent';
import { Result } from '../result';
import { TaskSummary } from '../summaries';
import { operation } from './operation';
import { messageExtras } from './runs';

const words = {
  text: z.string(),
  /** Where the person is. It weights the finder, and holds a new task. */
  directory: z.string().optional(),
  /** The words are for this task, whatever they name. It must exist. */
  task: Ordinal.optional(),
  /** The focus as it was when the words were written, so that sending them again means the same. `null` is none. */
  focus: z.object({ task: Ordinal, at: Time.optional() }).nullable().optional(),
};

export const wordOperations = {
  /** Changes nothing, and is quick enough for every keystroke. */
  'words.read': operation(words, Readings, ['untrusted', 'run', 'remote']),
  /** Reads the words and acts on the best reading, or asks. */
  'words.say': operation({ id: Id, ...words, ...messageExtras }, Result, ['run', 'remote']),
  /** Acts on a reading that the person chose. */
  'words.act': operation(
    { id: Id, intent: Intent, directory: z.string().optional(), ...messageExtras },
    Result,
    ['run', 'remote'],
  ),
  /** Acts on the Undo of the latest words, if this owner took them. */
  'words.undo': operation({ id: Id }, Result),
  /** Steps that wait for a turn of `task` to end well. */
  'words.pending': operation(
    {},
    z.array(z.object({ id: Id, task: Ordinal, label: z.string(), offers: z.array(Choice) })),
    ['untrusted', 'run', 'remote'],
  ),
  /** Tasks that `words` may name, best first. */
  'task.find': operation({ words: z.string(), directory: z.string().optional() }, z.array(TaskSummary), [
    'untrusted',
    'run',
    'remote',
  ]),
};
