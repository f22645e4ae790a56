import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Context } from 'hono';
import { languageOf } from '../../contract/language';
import type { Device } from '../../contract/operations/web';
import { languageHeader, timeZoneHeader, tokenHeader } from '../../contract/web-protocol';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import { assetsIn } from './assets';
import type { Backing } from './backing';
import { callForDevice } from './call-for-device';
import { checkSource, withoutPrefix } from './check-source';
import { pairingDesk } from './pair-device';
import { readJson } from './read-json';
import { describeFailure, PairingExpired, Refusal } from './refusal';
import type { Streams } from './streams';

type Node = { Bindings: HttpBindings };

const mostPairingBytes = 1024;
/** The largest message, with room for what JSON escapes. */
const mostCallBytes = 2 * limits.messageBytes;

/** The server's side of `contract/web-protocol.ts`. */
export function routes(backing: Backing, streams: Streams): Hono<Node> {
  const app = new Hono<Node>({
    getPath: ({ url }) => withoutPrefix(new URL(url).pathname, backing.addresses()),
  });
  const pair = pairingDesk(backing);
  const asset = assetsIn(backing.assets);

  const deviceOf = ({ req }: Context<Node>): Device => {
    const device = backing.devices.recognise(req.header(tokenHeader) ?? '');
    if (device === 'expired') throw new PairingExpired();
    if (device) return device;
    throw new Refusal(401, 'This device is not paired, or was revoked. Pair it from your computer.');
  };

  app.use((c, next) => {
    checkSource(c.env.incoming.headers, backing.addresses());
    return next();
  });

  app.post('/api/pair', async (c) => c.json(pair(await readJson(c.env.incoming, mostPairingBytes))));

  app.post('/api/unpair', (c) => {
    backing.devices.revoke(deviceOf(c).id);
    return c.json({});
  });

  app.post('/api/call/:name', async (c) => {
    deviceOf(c);
    const input = await readJson(c.env.incoming, mostCallBytes);
    // Asked again, since a body can be held back until after a revocation.
    const { name } = deviceOf(c);
    const devam = backing.visit({
      channel: 'web',
      trusted: true,
      name,
      timeZone: knownZone(c.req.header(timeZoneHeader)),
      language: languageOf(c.req.header(languageHeader)),
    });
    try {
      return c.json({ answer: await callForDevice(devam, c.req.param('name'), input) });
    } finally {
      devam.close();
    }
  });

  app.get('/api/events', (c) => {
    const { id, name } = deviceOf(c);
    const { incoming, outgoing } = c.env;
    if (incoming.method === 'HEAD') return c.body(null);
    // `no-transform` and `x-accel-buffering` keep proxies from holding events back.
    outgoing.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    });
    streams.add(id, outgoing, backing.visit({ channel: 'web', trusted: true, name, listens: true }));
    return RESPONSE_ALREADY_SENT;
  });

  app.get('*', async (c) => {
    const file = await asset(c.req.path.slice(1));
    if (!file) return c.notFound();
    const zips = /\bgzip\b/.test(c.req.header('accept-encoding') ?? '');
    if (zips) c.header('content-encoding', 'gzip');
    return c.body(new Uint8Array(zips ? file.zipped : file.bytes), 200, { 'content-type': file.type });
  });

  const refuse = (error: unknown, c: Context<Node>) => {
    const { status, body } = describeFailure(error);
    if (status === 500) backing.log.warn(`The web page failed a request: ${body.error.message}`);
    return c.json(body, status);
  };
  app.notFound((c) => refuse(new DevamError('not-found', 'Devam serves nothing at this address.'), c));
  app.onError(refuse);
  return app;
}

/** A browser may know a zone that this Node does not. The computer's own then stands in. */
function knownZone(timeZone: string | undefined): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}
