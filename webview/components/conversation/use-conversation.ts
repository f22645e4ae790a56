import { useEffect, useState } from 'preact/hooks';
import {
  inOrder,
  mergeItems,
  type ConversationItem,
  type Cursor,
} from '../../../src/contract/operations/conversation';
import { useSurface } from '../surface';
import { failureOf } from '../use-request';

interface Held {
  items: ConversationItem[];
  hasEarlier: boolean;
}

const retryMs = 1000;
/** A page that follows the end for days lets go of the items before these. */
const mostFollowed = 400;

/** A run's conversation, kept up to date while the page is shown. `task` and `run` must not change. */
export function useConversation(task: number, run: number, isFollowing: () => boolean) {
  const { devam } = useSurface();
  const [value, setValue] = useState<Held>();
  const [failure, setFailure] = useState<string>();

  useEffect(() => {
    const stopped = new AbortController();
    const { signal } = stopped;
    const readOn = async (cursor: Cursor | undefined): Promise<Cursor> => {
      if (!cursor) {
        const first = await devam.call('conversation.read', { task, run });
        setValue(first);
        return first.cursor;
      }
      const next = await devam.call('conversation.next', { task, run, cursor });
      setValue((held) => held && withNewer(held, next.items, isFollowing()));
      return next.cursor;
    };
    const follow = async () => {
      for (let cursor: Cursor | undefined; !signal.aborted;) {
        try {
          cursor = await readOn(cursor);
          setFailure(undefined);
        } catch (error) {
          setFailure(failureOf(error));
          await new Promise((resolve) => setTimeout(resolve, retryMs));
        }
        if (document.hidden)
          await new Promise((resolve) =>
            document.addEventListener('visibilitychange', resolve, { once: true, signal }),
          );
      }
    };
    void follow();
    return () => stopped.abort();
  }, []);

  const readEarlier = async (beforeShowing: () => void) => {
    const [first] = value?.items ?? [];
    if (!first) return;
    const { items, hasEarlier } = await devam.call('conversation.read', {
      task,
      run,
      before: { turn: first.turn, position: first.position },
    });
    beforeShowing();
    setValue((held) => ({ items: mergeItems(held?.items ?? [], items), hasEarlier }));
  };
  return { value, failure, readEarlier };
}

function withNewer({ items, hasEarlier }: Held, newer: ConversationItem[], isFollowing: boolean): Held {
  const [first] = items;
  // An update to an item from before those that are held would leave a gap after it.
  const merged = mergeItems(
    items,
    hasEarlier && first ? newer.filter((item) => inOrder(item, first) >= 0) : newer,
  );
  if (isFollowing && merged.length > mostFollowed)
    return { items: merged.slice(-mostFollowed), hasEarlier: true };
  return { items: merged, hasEarlier };
}
