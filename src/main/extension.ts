import { window, type ExtensionContext } from 'vscode';
import { startEditor } from '../editor/start-editor';
import { currentHolder } from '../platform/lock';
import { findHome, loadBundle } from '../platform/paths';
import type * as OwnerModule from './owner';

let ownership: ReturnType<typeof OwnerModule.claimOwnership> | undefined;
let stopEditor: (() => void) | undefined;

export function activate(context: ExtensionContext): void {
  const home = findHome();
  const log = window.createOutputChannel('Devam', { log: true });

  async function claim(): Promise<void> {
    if (ownership || currentHolder(home)?.kind === 'window') return;
    // The owner is a bundle of its own, so that a window which is only a client never loads it.
    const { claimOwnership } = loadBundle('owner.js') as typeof OwnerModule;
    const attempt = claimOwnership({ home, dist: __dirname, kind: 'window', log });
    ownership = attempt.catch(() => undefined);
    if (!(await ownership)) ownership = undefined;
    void (await attempt)?.closed.then(() => (ownership = undefined));
  }

  stopEditor = startEditor({ context, home, log, claim });
}

export async function deactivate(): Promise<void> {
  stopEditor?.();
  await (await ownership)?.close();
}
