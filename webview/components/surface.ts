import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import type { PageAction } from '../../src/editor/task-page/page-action';
import './controls.css';
import type { Route } from './route';
import './theme.css';

/** What the shared components need from their host: the editor's task page or the web page. */
export interface Surface {
  devam: Devam;
  /** Keeps unsent typing across reloads. */
  drafts: Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>;
  /** The least time between two reads of the same query. */
  throttleMs?: number;
  go: (route: Route) => void;
  /** Hands something to the editor, and shows its failure. The web page has no editor. */
  act?: (action: PageAction) => void;
}

export const SurfaceContext = createContext<Surface | undefined>(undefined);

export function useSurface(): Surface {
  const surface = useContext(SurfaceContext);
  if (!surface) throw new Error('This component needs a SurfaceContext around it.');
  return surface;
}
