import type { SearchHit } from '../../contract/operations/search';
import type { RecordOf } from '../../model/records';
import type { Task } from '../../model/task';
import type { Options, Where } from '../../store/query';
import type { Store } from '../../store/store';

/** A stretch of a task's text, short enough to be read within one slice of time. */
export interface Passage {
  taskId: string;
  in: SearchHit['in'];
  text: string;
  /** The id of its message, finding or turn. */
  source?: string;
}

const passageLength = 16_000;

/** An answer may be a megabyte, so few are loaded at once. */
const pageSizes = { message: 32, turn: 32, finding: 32, file: 500 };

/**
 * The searchable text of these tasks, read lazily, with the kinds that make the best hits first.
 * The caller may remove a task from `tasks` to skip its remaining kinds.
 */
export function* passagesOf(store: Store, tasks: Map<string, Task>): Generator<Passage> {
  for (const passage of wholeTexts(store, tasks)) {
    const { text } = passage;
    if (text.length <= passageLength) {
      if (text) yield passage;
      continue;
    }
    for (let start = 0, end; start < text.length; start = end) {
      end = start + passageLength;
      end += Math.max(0, text.slice(end, end + 200).search(/[^\p{L}\p{N}\p{M}\p{Surrogate}]/u));
      yield { ...passage, text: text.slice(start, end) };
    }
  }
}

function* wholeTexts(store: Store, tasks: Map<string, Task>): Generator<Passage> {
  for (const { id, taskId, text } of paged(store, 'message', ['id', 'text'], tasks))
    yield { taskId, in: 'prompt', text, source: id };
  for (const { id, taskId, answer = '' } of paged(store, 'turn', ['id', 'answer'], tasks))
    yield { taskId, in: 'answer', text: answer, source: id };
  for (const { id, taskId, text, path } of paged(store, 'finding', ['id', 'text', 'path'], tasks))
    yield { taskId, in: 'finding', text: path ? `${path}: ${text}` : text, source: id };
  for (const { turnId, taskId, path, renamedFrom } of paged(
    store,
    'file',
    ['turnId', 'path', 'renamedFrom'],
    tasks,
  ))
    yield { taskId, in: 'path', text: renamedFrom ? `${renamedFrom} → ${path}` : path, source: turnId };
  for (const { id: taskId, title, formerTitles, goal, notes } of tasks.values()) {
    for (const text of [title, ...formerTitles]) yield { taskId, in: 'title', text };
    yield { taskId, in: 'goal', text: goal };
    yield { taskId, in: 'notes', text: notes };
  }
}

function* paged<K extends keyof typeof pageSizes, Field extends keyof RecordOf<K> & string>(
  store: Store,
  kind: K,
  fields: Field[],
  tasks: Map<string, Task>,
) {
  const [taskId, limit] = [[...tasks.keys()], pageSizes[kind]];
  const where = { taskId: taskId.length === 1 ? taskId[0] : taskId } as Where<K>;
  for (let offset = 0; taskId.length > 0; offset += limit) {
    const options = { order: 'taskId', limit, offset } as Options<K>;
    const page = store.pick<K, Field | 'taskId'>(kind, [...fields, 'taskId'], where, options);
    yield* page;
    if (page.length < limit) return;
  }
}
