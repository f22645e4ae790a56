import type { Scope } from '../../src/contract/diff';
import type { Spot } from '../../src/editor/task-page/messages';

/**
 * A place to go. The web page keeps it in the URL's fragment, so Back, reloads and bookmarks work under any prefix.
 * The task page hands it to the editor.
 */
export type Route =
  | { view: 'home' }
  | { view: 'new' }
  | { view: 'backlog' }
  | { view: 'pair'; code: string }
  | ({ view: 'task'; task: number } & Spot)
  | { view: 'terminal'; task: number; run?: number }
  | { view: 'changes'; task: number; run?: number; turn?: number; path?: string };

export type RouteTo<View extends Route['view']> = Extract<Route, { view: View }>;

export function linkTo(route: Route): string {
  const given = Object.entries<string | number | undefined>({ ...route }).filter(
    ([, value]) => value !== undefined,
  );
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString()}`;
}

export function routeOf(fragment: string): Route {
  const given = new URLSearchParams(fragment.slice(1));
  const [view, code] = [given.get('view') ?? 'task', given.get('pair')];
  if (code !== null) return { view: 'pair', code };
  const [task, run, turn] = ['task', 'run', 'turn'].map((name) => Number(given.get(name)) || undefined);
  if (task && view === 'terminal') return { view, task, run };
  const section = (['overview', 'findings', 'conversation'] as const).find(
    (name) => name === given.get('section'),
  );
  if (task && view === 'task')
    return { view, task, run, turn, section, find: given.get('find') ?? undefined };
  if (task && view === 'changes') return { view, task, run, turn, path: given.get('path') ?? undefined };
  return { view: view === 'new' || view === 'backlog' ? view : 'home' };
}

/** The diff that a route to changes names. */
export function scopeOf({ run, turn }: RouteTo<'changes'>): Scope {
  if (turn !== undefined) return { of: 'turn', run, turn };
  return run === undefined ? { of: 'task' } : { of: 'run', run };
}
