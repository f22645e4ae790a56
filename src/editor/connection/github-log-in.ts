import { authentication, workspace, type AuthenticationGetSessionOptions, type Disposable } from 'vscode';
import type { InputOf } from '../../contract/devam';
import { hasCode } from '../../model/errors';
import type { ErrorReporter } from '../ui/notifications';
import type { WindowState } from '../ui/window-state';
import type { OwnerConnection } from './owner-connection';
import { requireTrust } from './workspace';

interface Parts {
  devam: OwnerConnection;
  windowState: WindowState;
  errors: ErrorReporter;
}

/** Makes a request of GitHub with VS Code's own log-in. The person is asked to sign in only if the owner has no token that works. */
export async function withGitHub<T>(
  parts: Parts,
  where: InputOf<'forge.host'>,
  request: () => Promise<T>,
): Promise<T> {
  const { devam, windowState } = parts;
  requireTrust();
  const host = await devam.call('forge.host', where);
  if (!providerOf(host)) return request();
  windowState.set('gitHubHosts', [...new Set([...windowState.get('gitHubHosts'), host])]);
  // An editor that was built without the log-in leaves GH_TOKEN and `gh`.
  const wasSignedIn = await giveToken(devam, host, { silent: true }).catch(() => undefined);
  try {
    return await request();
  } catch (error) {
    if (!hasCode(error, 'log-in') || wasSignedIn === undefined) throw error;
    await giveToken(devam, host, wasSignedIn ? { forceNewSession: true } : { createIfNone: true }).catch(
      () => {
        throw error;
      },
    );
    return request();
  }
}

/** The owner holds tokens in memory only, so each new one is given them, to go on watching pull requests. */
export function supplyGitHubTokens({ devam, windowState, errors }: Parts): Disposable[] {
  const supply = () => {
    if (devam.state.kind !== 'connected' || !workspace.isTrusted) return;
    for (const host of windowState.get('gitHubHosts'))
      errors.quietly(giveToken(devam, host, { silent: true }));
  };
  return [devam.onState(supply), authentication.onDidChangeSessions(supply)];
}

/** The hosts whose token this window has given. Any other that the owner has is from a terminal, or another window. */
const given = new Set<string>();

/** With no session this takes the window's token back, and returns false. */
async function giveToken(
  devam: OwnerConnection,
  host: string,
  options: AuthenticationGetSessionOptions,
): Promise<boolean> {
  const provider = providerOf(host);
  const session = provider ? await authentication.getSession(provider, ['repo'], options) : undefined;
  if (session) given.add(host);
  if (session ?? given.delete(host)) await devam.call('forge.logIn', { host, token: session?.accessToken });
  return session !== undefined;
}

/** Each of the editor's two log-ins is for one host, and its token goes to no other. */
function providerOf(host: string): string | undefined {
  if (host === 'github.com') return 'github';
  const enterprise = workspace.getConfiguration('github-enterprise').get('uri', '');
  return URL.canParse(enterprise) && new URL(enterprise).host === host ? 'github-enterprise' : undefined;
}
