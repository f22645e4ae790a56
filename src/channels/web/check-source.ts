import type { IncomingHttpHeaders } from 'node:http';
import { DevamError } from '../../model/errors';

/** Any port: a forwarder on this machine, or at the far end of SSH, chooses its own. */
const loopbackHost = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/**
 * Refuses a request that was addressed to a name the person never gave, as after DNS rebinding, or that another site
 * made. `X-Forwarded-*` is never believed: any caller can write it.
 */
export function checkSource(headers: IncomingHttpHeaders, addresses: string[]): void {
  const known = addresses.map((address) => new URL(address));
  const host = headers.host?.toLowerCase() ?? '';
  const next = 'If that is your own tunnel, add it with `devam web on --public-address URL`.';
  const isHost = (url: URL) =>
    host === url.host || host === `${url.host}:${url.protocol === 'https:' ? 443 : 80}`;
  if (!loopbackHost.test(host) && !known.some(isHost))
    throw new DevamError('refused', `Devam does not answer to the name "${host}". ${next}`);

  const { origin } = headers;
  const own = loopbackHost.test(host) && (origin === `http://${host}` || origin === `https://${host}`);
  if (origin !== undefined && !own && !known.some((url) => url.origin === origin))
    throw new DevamError('refused', `Devam takes no requests from pages of ${origin}. ${next}`);
}

/** The path within the page, whether or not a proxy has taken its prefix off. */
export function withoutPrefix(pathname: string, addresses: string[]): string {
  const prefixes = addresses.map((address) => new URL(address).pathname);
  const [longest = '/'] = prefixes
    .filter((each) => pathname.startsWith(each))
    .sort((a, b) => b.length - a.length);
  return pathname.slice(longest.length - 1);
}
