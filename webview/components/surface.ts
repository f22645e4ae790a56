import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import './controls.css';
import './theme.css';

/** What the shared components need from their host: the editor's task page or the web page. */
export interface Surface {
  devam: Devam;
  /** Keeps unsent typing across reloads. */
  drafts: Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>;
  /** The least time between two reads of the same query. */
  throttleMs?: number;
  /** Opens an http(s) link. Without it, the browser opens a new tab. */
  openLink?: (url: string) => void;
}

export const SurfaceContext = createContext<Surface | undefined>(undefined);

export function useSurface(): Surface {
  const surface = useContext(SurfaceContext);
  if (!surface) throw new Error('This component needs a SurfaceContext around it.');
  return surface;
}
