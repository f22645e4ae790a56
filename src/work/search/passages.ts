import type { SearchHit } from '../../contract/operations/search';
import type { Answer } from '../../model/approval';
import type { Amendment } from '../../model/memory';
import type { RecordOf } from '../../model/records';
import type { Task } from '../../model/task';
import type { Options, Where } from '../../store/query';
import type { Records } from '../../store/records';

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
const pageSizes = { message: 32, turn: 32, finding: 32, file: 500, fact: 32, approval: 32 };

/**
 * The searchable text of these tasks, read lazily, with the kinds that make the best hits first.
 * The caller may remove a task from `tasks` to skip its remaining kinds.
 */
export function* passagesOf(store: Records, tasks: Map<string, Task>): Generator<Passage> {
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

function* wholeTexts(store: Records, tasks: Map<string, Task>): Generator<Passage> {
  for (const { id, taskId, text, amendment } of paged(store, 'message', ['id', 'text', 'amendment'], tasks))
    yield { taskId, in: 'prompt', text: amended(text, amendment), source: id };
  for (const { taskId, answered, amendment } of paged(store, 'approval', ['answered', 'amendment'], tasks))
    yield { taskId, in: 'memory', text: amended(wordsIn(answered?.answer), amendment) };
  for (const fact of paged(store, 'fact', ['text', 'amendment'], tasks))
    yield { taskId: fact.taskId ?? '', in: 'memory', text: amended(fact.text, fact.amendment) };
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
  for (const { id: taskId, title, formerTitles, goal, amendment, notes, issue } of tasks.values()) {
    for (const text of [title, ...formerTitles]) yield { taskId, in: 'title', text };
    yield { taskId, in: 'goal', text: amended(goal, amendment) };
    yield { taskId, in: 'notes', text: notes };
    if (issue) yield { taskId, in: 'goal', text: `${issue.title}\n${issue.quoted}` };
  }
}

/** A line that was forgotten is not found, and one that was corrected is found by its new text. */
export function amended(text: string, amendment: Amendment | undefined): string {
  return amendment?.forgotten ? '' : (amendment?.text ?? text);
}

/** What the person said in answering a question or denying a request. */
function wordsIn(answer: Answer | undefined): string {
  if (answer?.decision === 'choose') return answer.choices.flat().join(', ');
  return answer?.decision === 'deny' ? (answer.reason ?? '') : '';
}

function* paged<K extends keyof typeof pageSizes, Field extends keyof RecordOf<K> & string>(
  store: Records,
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
