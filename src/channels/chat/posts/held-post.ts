import type { TaskRecord } from '../../../contract/task-record';
import { recorded, type Translator } from '../../../i18n/phrase';
import type { MessageState } from '../../../model/message';
import { labelOf } from '../../../model/task';
import { cut, visible } from '../../../model/text';
import type { Outgoing } from '../state';

/** Enough to know the message by. The record has all of it. */
const quotedLength = 1000;

/** A post for each of the task's messages in these states, with buttons to send or drop it. A reply rewords it. */
export function unsentPosts(
  record: TaskRecord,
  t: Translator,
  states: MessageState[] = ['held', 'queued'],
): (Outgoing & { message: string })[] {
  const task = record.number;
  const drop = { label: t`Drop`, data: 'drop' };
  return record.runs.flatMap(({ number: run, messages }) =>
    messages
      .filter(({ state }) => states.includes(state))
      .map(({ id: message, state, text, route = '', because = '' }) => {
        const isHeld = state === 'held';
        const heading = isHeld
          ? t`A message to ${labelOf(record)} is held`
          : t`A message to ${labelOf(record)} is queued`;
        const body = [
          t(recorded(because)),
          `“${cut(text || route, quotedLength)}”`,
          t`Reply to this to send other words in its place.`,
        ];
        const actions = isHeld
          ? [{ label: t`Send now`, data: 'send' }]
          : [
              { label: t`Send now`, data: 'now' },
              { label: t`Send next`, data: 'first' },
            ];
        return {
          message,
          spans: [
            { text: visible(heading), style: 'bold' },
            { text: visible(`\n${body.filter(Boolean).join('\n\n')}`) },
          ],
          buttons: [[...actions, drop]],
          about: { task, run },
          card: { kind: 'held', task, message },
        };
      }),
  );
}
