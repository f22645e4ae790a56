import { getRequestListener } from '@hono/node-server';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { terminalCloseCodes } from '../../contract/web-protocol';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { EventStreams } from './event-streams';
import { describeFailure } from './requests';
import { routes, type WebBackend } from './routes';
import { TerminalRelay } from './terminal';

/** On every answer, refusals and streams included. xterm.js writes its styles inline, and they can load nothing from elsewhere. */
const securityHeaders = Object.entries({
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; img-src 'self' blob: data:; manifest-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cache-control': 'no-store',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
});

/** The largest attachments arrive within this on a poor mobile line. */
const requestMs = 5 * 60_000;
/** Far more than one person's devices open, and far fewer than would starve the owner of descriptors. */
const maxConnections = 256;

const unreadable = new DevamError('bad-input', msg`The request's path or Host header is not valid.`);

export async function servePage(backend: WebBackend, { host, port }: { host: string; port: number }) {
  const streams = new EventStreams();
  const answer = getRequestListener(routes(backend, streams).fetch, {
    // The extension host is shared with other extensions, so its Request and Response stay as they are.
    overrideGlobalObjects: false,
    errorHandler: () => Response.json(describeFailure(unreadable).body, { status: 400 }),
  });
  const server = http.createServer({ requestTimeout: requestMs }, (request, response) => {
    for (const [name, value] of securityHeaders) response.setHeader(name, value);
    void answer(request, response);
  });
  const terminals = new TerminalRelay(backend);
  server.on('upgrade', (request, stream, head) => terminals.upgrade(request, stream, head));
  server.maxConnections = maxConnections;
  await once(server.listen(port, host), 'listening');
  server.on('error', (error) => backend.log.warn(`The web page's server: ${error.message}`));
  const stops = [
    backend.devices.onRevoked((device) => {
      streams.cut(device);
      terminals.cut(device, terminalCloseCodes.unpaired);
    }),
    backend.devices.onTerminalWithdrawn((device) => terminals.cut(device, terminalCloseCodes.notGranted)),
  ];

  return {
    port: (server.address() as AddressInfo).port,
    async close(): Promise<void> {
      for (const stop of stops) stop();
      terminals.close();
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
