import type { TaskRecord } from '../../../contract/task-record';
import { recorded, type Translator } from '../../../i18n/phrase';
import { labelOf } from '../../../model/task';
import { cut, visible } from '../../../model/text';
import type { Outgoing } from '../state';

/** Enough to know the message by. The record has all of it. */
const quotedLength = 1000;

/** A post for each of the task's held messages, with buttons to send or drop it. A reply rewords it. */
export function heldPosts(record: TaskRecord, t: Translator): (Outgoing & { message: string })[] {
  const task = record.number;
  return record.runs.flatMap(({ number: run, messages }) =>
    messages
      .filter(({ state }) => state === 'held')
      .map(({ id: message, text, route = '', because = '' }) => ({
        message,
        spans: [
          { text: visible(t`A message to ${labelOf(record)} is held`), style: 'bold' },
          {
            text: visible(
              `\n${t(recorded(because))}\n\n“${cut(text || route, quotedLength)}”\n\n${t`Reply to this to send other words in its place.`}`,
            ),
          },
        ],
        buttons: [
          [
            { label: t`Send now`, data: 'send' },
            { label: t`Drop`, data: 'drop' },
          ],
        ],
        about: { task, run },
        card: { kind: 'held', task, message },
      })),
  );
}
