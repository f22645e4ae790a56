import { createHash } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { newToken } from '../../platform/ids';
import { newSocketPath, removeSocket } from '../../platform/sockets';

/** A place to listen that only this user can reach. */
export interface Endpoint {
  /** As Codex writes it. */
  url: string;
  /** As Node does. */
  address: { path: string } | { host: string; port: number };
  /** What a caller must show, where the place itself is open to every user. */
  token?: string;
  /** What makes `codex app-server` listen here. */
  serverArguments: string[];
  /** Removes what a listener left behind. */
  clear(): void;
}

export function socketEndpoint(): Promise<Endpoint> {
  const path = newSocketPath();
  const url = `unix://${path}`;
  return Promise.resolve({
    url,
    address: { path },
    serverArguments: ['--listen', url],
    clear: () => removeSocket(path),
  });
}

export async function loopbackEndpoint(): Promise<Endpoint> {
  const host = '127.0.0.1';
  const probe = net.createServer().listen(0, host);
  await once(probe, 'listening');
  const { port } = probe.address() as net.AddressInfo;
  await once(probe.close(), 'close');

  const url = `ws://${host}:${port}`;
  const token = newToken();
  const digest = createHash('sha256').update(token).digest('hex');
  return {
    url,
    address: { host, port },
    token,
    serverArguments: ['--listen', url, '--ws-auth', 'capability-token', '--ws-token-sha256', digest],
    clear: () => undefined,
  };
}
