import { useState } from 'preact/hooks';
import { useSurface } from './surface';

/** State that outlives the page. `key` must not change while the component lives. */
export function useDraft<Draft>(key: string) {
  const { drafts } = useSurface();
  const [draft, setDraft] = useState(() => {
    const kept = drafts.getItem(key);
    return kept === null ? undefined : (JSON.parse(kept) as Draft);
  });
  const keep = (next: Draft | undefined) => {
    setDraft(next);
    if (next === undefined) drafts.removeItem(key);
    else drafts.setItem(key, JSON.stringify(next));
  };
  return [draft, keep] as const;
}
