import type { SearchHit } from '../../contract/operations/search';
import type { Kind, RecordOf } from '../../model/records';
import type { Task } from '../../model/task';
import type { Where } from '../../store/query';
import type { Store } from '../../store/store';

/** A stretch of a task's text, short enough to be read within one slice of time. */
export interface Passage {
  in: SearchHit['in'];
  text: string;
  at?: number;
  runId?: string;
  turnId?: string;
}

const passageLength = 16_000;

/** An answer may be a megabyte, so few are loaded at once. */
const pageSizes = { text: 16, path: 500 };

/** All of a task that can be searched, read from the store as it is asked for. */
export function* passagesOf(store: Store, task: Task): Generator<Passage> {
  for (const passage of wholeTexts(store, task)) {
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

function* wholeTexts(store: Store, task: Task): Generator<Passage> {
  function* paged<K extends Kind, Field extends keyof RecordOf<K> & string>(
    kind: K,
    fields: Field[],
    limit = pageSizes.text,
  ) {
    for (let offset = 0; ; offset += limit) {
      const page = store.pick(kind, fields, { taskId: task.id } as Where<K>, { limit, offset });
      yield* page;
      if (page.length < limit) return;
    }
  }

  for (const { text, sentAt, runId, turnId } of paged('message', ['text', 'sentAt', 'runId', 'turnId']))
    yield { in: 'prompt', text, at: sentAt, runId, turnId };
  for (const { id, answer = '', startedAt } of paged('turn', ['id', 'answer', 'startedAt']))
    yield { in: 'answer', text: answer, at: startedAt, turnId: id };
  for (const finding of paged('finding', ['text', 'path', 'createdAt', 'runId'])) {
    const text = finding.path ? `${finding.path}: ${finding.text}` : finding.text;
    yield { in: 'finding', text, at: finding.createdAt, runId: finding.runId };
  }
  for (const { path, renamedFrom, turnId } of paged(
    'file',
    ['path', 'renamedFrom', 'turnId'],
    pageSizes.path,
  ))
    yield { in: 'path', text: renamedFrom ? `${renamedFrom} → ${path}` : path, turnId };
  for (const text of [task.title, ...task.formerTitles]) yield { in: 'title', text };
  yield { in: 'goal', text: task.goal };
  yield { in: 'notes', text: task.notes };
}
