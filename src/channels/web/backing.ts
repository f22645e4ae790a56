import type { Devam, InputOf } from '../../contract/devam';
import type { Device } from '../../contract/operations/web';
import type { Log } from '../../platform/log';

/** What the web server needs of the owner. */
export interface Backing {
  /** The folder of the built page. */
  assets: string;
  log: Log;
  now(): number;
  /** The URLs that lead to the page. */
  addresses(): string[];
  visit(caller: InputOf<'caller.hello'>): Devam & { close(): void };
  devices: {
    pair(code: string, name: string): { token: string } | undefined;
    recognise(token: string): Device | 'expired' | undefined;
    revoke(id: string): unknown;
    onRevoked(listener: (id: string) => void): () => void;
  };
}
