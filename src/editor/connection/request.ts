import { ProgressLocation, window } from 'vscode';
import { newId } from '../../platform/ids';
import { inert } from '../text/inert';
import { requireTrust, type Link } from './link';

/** Makes a request that may start an agent under a new id, and shows what the owner says of its progress. */
export async function request<T>(devam: Link, send: (id: string) => Promise<T>): Promise<T> {
  requireTrust();
  const id = newId();
  return window.withProgress({ location: ProgressLocation.Window, title: 'Devam' }, async (progress) => {
    const listening = devam.onEvent((event) => {
      if (event.type === 'progress' && event.id === id) progress.report({ message: inert(event.text) });
    });
    try {
      return await send(id);
    } finally {
      listening.dispose();
    }
  });
}
