import type { TaskRecord } from '../../../contract/task-record';
import type { Language } from '../../../i18n/languages';
import { labelOf } from '../../../model/task';
import { cut, visible } from '../../../model/text';
import type { Outgoing } from '../memory';
import { replyPhrases } from '../phrases/reply-phrases';

/** Enough to know the message by. The record has all of it. */
const quotedLength = 1000;

/** A post for each of the task's held messages, with buttons to send or drop it. A reply rewords it. */
export function heldPosts(record: TaskRecord, language: Language): (Outgoing & { message: string })[] {
  const say = replyPhrases[language].held;
  const task = record.number;
  return record.runs.flatMap(({ number: run, messages }) =>
    messages
      .filter(({ state }) => state === 'held')
      .map(({ id: message, text, route = '', because = '' }) => ({
        message,
        spans: [
          { text: visible(say.heading(labelOf(record))), style: 'bold' },
          { text: visible(`\n${because}\n\n“${cut(text || route, quotedLength)}”\n\n${say.reword}`) },
        ],
        buttons: [
          [
            { label: say.send, data: 'send' },
            { label: say.drop, data: 'drop' },
          ],
        ],
        about: { task, run },
        card: { kind: 'held', task, message },
      })),
  );
}
