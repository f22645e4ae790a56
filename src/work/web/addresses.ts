import { isIPv6 } from 'node:net';
import os from 'node:os';
import type { WebSettings } from '../../contract/operations/web';
import { DevamError } from '../../model/errors';

type Binding = Pick<WebSettings, 'host' | 'port'>;

const isEveryInterface = (host: string) => host === '0.0.0.0' || host === '::';
const addressAt = (host: string, port: number) =>
  new URL(`http://${isIPv6(host) ? `[${host}]` : host}:${port}/`).href;

export function isLoopback(address: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(address).hostname);
}

/** The page as this machine reaches it. */
export function localAddress({ host, port }: Binding): string {
  return addressAt(isEveryInterface(host) ? '127.0.0.1' : host, port);
}

/** Every address that the page answers to, the best for another device first. */
export function addressesOf(settings: WebSettings): string[] {
  const interfaces = isEveryInterface(settings.host) ? Object.values(os.networkInterfaces()).flat() : [];
  const onNetworks = interfaces.flatMap((each) =>
    each?.family === 'IPv4' && !each.internal ? [addressAt(each.address, settings.port)] : [],
  );
  return [...settings.publicAddresses, ...onNetworks, localAddress(settings)];
}

/** `address` as a folder, since the page's URLs are relative to it. */
export function asPageAddress(address: string): string {
  const url = new URL(address);
  if (url.username || url.password)
    throw new DevamError('bad-input', 'A public address cannot hold a user name or a password.');
  return `${url.origin}${url.pathname.replace(/\/*$/, '/')}${url.search}`;
}

export function warningsAbout(settings: WebSettings): string[] {
  const exposed = "can read its traffic, take a device's token, and then run commands as you.";
  const inTheClear = settings.publicAddresses.filter(
    (address) => address.startsWith('http:') && !isLoopback(address),
  );
  const wide = isLoopback(addressAt(settings.host, settings.port))
    ? []
    : [
        `The page listens on ${settings.host}, beyond this machine, without encryption. Anyone on that network ${exposed} A private tunnel to 127.0.0.1 is safer.`,
      ];
  return [
    ...wide,
    ...inTheClear.map((address) => `${address} is not encrypted. Anyone on the way ${exposed}`),
  ];
}
