import { workspace, type Disposable } from 'vscode';
import type { Services } from '../services';

/** The token's name in the editor's secret storage, the only place where it is written down. */
export const botTokenKey = 'telegram.token';

/** The owner holds the token in memory only, so each new owner is given it. A stored token wakes the window. */
export function supplyBotToken(services: Services): Disposable[] {
  const { context, devam, errors } = services;
  const ifStored = async (then: (token: string) => unknown) => {
    const token = workspace.isTrusted ? await context.secrets.get(botTokenKey) : undefined;
    if (token) await then(token);
  };
  const wake = () => errors.quietly(ifStored(() => devam.wake()));
  wake();
  return [
    workspace.onDidGrantWorkspaceTrust(wake),
    devam.onState(({ kind }) => {
      // Having none says nothing: a window of another editor or profile may have given one.
      if (kind === 'connected') errors.quietly(ifStored((token) => devam.call('telegram.token', { token })));
    }),
    context.secrets.onDidChange(({ key }) => {
      if (key === botTokenKey && workspace.isTrusted) errors.quietly(giveStoredToken(services));
    }),
  ];
}

/** With none stored, this takes the owner's away. */
export async function giveStoredToken({ context, devam }: Services): Promise<void> {
  await devam.call('telegram.token', { token: (await context.secrets.get(botTokenKey)) ?? null });
}
