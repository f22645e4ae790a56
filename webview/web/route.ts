import { useEffect, useState } from 'preact/hooks';

/** Where the person is. It lives in the URL's fragment, so Back, reloads and bookmarks work under any prefix. */
export type Route =
  | { view: 'home' }
  | { view: 'new' }
  | { view: 'pair'; code: string }
  | { view: 'task'; task: number; run?: number; turn?: number; find?: string }
  | { view: 'terminal'; task: number; run?: number }
  | { view: 'changes'; task: number; run?: number; turn?: number; path?: string };

export function linkTo(route: Exclude<Route, { view: 'pair' }>): string {
  const given = Object.entries<string | number | undefined>(route).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString()}`;
}

export function navigate(route: Parameters<typeof linkTo>[0]): void {
  location.hash = linkTo(route);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const follow = () => setRoute(readRoute());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

/** A pairing code is taken out of the address, and so out of the browser's history. */
function readRoute(): Route {
  const given = new URLSearchParams(location.hash.slice(1));
  const [view, code] = [given.get('view'), given.get('pair')];
  if (code !== null) {
    history.replaceState(null, '', location.pathname + location.search);
    return { view: 'pair', code };
  }
  const [task, run, turn] = ['task', 'run', 'turn'].map((name) => Number(given.get(name)) || undefined);
  if (task && view === 'terminal') return { view, task, run };
  if (task && (view ?? 'task') === 'task')
    return { view: 'task', task, run, turn, find: given.get('find') ?? undefined };
  if (task && view === 'changes') return { view, task, run, turn, path: given.get('path') ?? undefined };
  return { view: view === 'new' ? view : 'home' };
}
