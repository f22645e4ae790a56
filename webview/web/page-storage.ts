import type { Surface } from '../components/surface';

/** The browser's storage, apart from any other Devam behind the same proxy. Where it is barred or full, memory. */
export function pageStorage(): Surface['drafts'] {
  const unsaved = new Map<string, string | null>();
  const scoped = (key: string) => `devam:${location.pathname}:${key}`;
  const write = (key: string, value: string | null) => {
    try {
      if (value === null) localStorage.removeItem(scoped(key));
      else localStorage.setItem(scoped(key), value);
      unsaved.delete(key);
    } catch {
      unsaved.set(key, value);
    }
  };
  return {
    getItem(key) {
      try {
        return unsaved.has(key) ? (unsaved.get(key) ?? null) : localStorage.getItem(scoped(key));
      } catch {
        return null;
      }
    },
    setItem: write,
    removeItem: (key) => write(key, null),
  };
}
