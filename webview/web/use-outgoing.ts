import { useRef } from 'preact/hooks';
import { requestId } from '../components/request-id';
import { useDraft } from '../components/use-draft';
import { useRequest } from '../components/use-request';
import { Failure } from './request';

interface Draft {
  text: string;
  /** Saved before the words leave. While they stay the same, so does the id, and Devam does an id once. */
  tried?: { id: string; text: string; unanswered: boolean };
}

/** Words on their way out. They survive a reload, and however often they are sent, they arrive once. */
export function useOutgoing(key: string) {
  const [draft = { text: '' }, keep] = useDraft<Draft>(key);
  const { request, busy, problem } = useRequest();
  const latest = useRef(draft);
  const save = (next: Draft) => {
    latest.current = next;
    keep(next.text === '' && !next.tried ? undefined : next);
  };
  const ready = !busy && draft.text.trim() !== '';

  return {
    text: draft.text,
    ready,
    busy,
    problem,
    unconfirmed: !busy && draft.tried?.unanswered === true && draft.tried.text === draft.text.trim(),
    type: (text: string) => save({ ...latest.current, text }),

    /** `deliver` says whether the words were taken, or are still wanted, as after a question. */
    send: (deliver: (words: { id: string; text: string }) => Promise<'taken' | 'kept'>) => {
      const text = latest.current.text.trim();
      const { tried } = latest.current;
      const id = tried?.text === text ? tried.id : requestId();
      if (busy || text === '') return;
      const note = (unanswered: boolean) => save({ ...latest.current, tried: { id, text, unanswered } });
      note(true);
      request(async () => {
        try {
          if ((await deliver({ id, text })) === 'kept') {
            note(false);
            return;
          }
          // What was typed meanwhile is the start of the next message.
          const typed = latest.current.text.trimStart();
          save({ text: typed.startsWith(text) ? typed.slice(text.length).trimStart() : typed });
        } catch (error) {
          note(error instanceof Failure && error.kind === 'unreachable');
          throw error;
        }
      });
    },
  };
}
