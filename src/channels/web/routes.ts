import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Context } from 'hono';
import * as z from 'zod';
import type { Devam, InputOf } from '../../contract/devam';
import { isOperation, operations } from '../../contract/operations/all';
import { PushSubscription, type Device } from '../../contract/operations/web';
import { languageHeader, timeZoneHeader, tokenHeader, type DeviceState } from '../../contract/web-protocol';
import { languageOf, type Language } from '../../i18n/languages';
import { msg } from '../../i18n/phrase';
import { DevamError, parse } from '../../model/errors';
import { limits } from '../../model/limits';
import type { Log } from '../../platform/log';
import type { Address } from '../../platform/sockets';
import { assetsIn } from './assets';
import type { EventStreams } from './event-streams';
import { checkSource, describeFailure, HttpError, PairingExpired, readJson, withoutPrefix } from './requests';

type Node = { Bindings: HttpBindings };

const maxPairingBytes = 1024;
/** The largest message, with room for what JSON escapes. */
const maxCallBytes = 2 * limits.messageBytes;
/** For an operation that takes attachments: their limit in base 64, and the message. */
const maxUploadBytes = 30 * 1024 * 1024;
const maxSubscriptionBytes = 4096;

/** The server's side of `contract/web-protocol.ts`. */
export function routes(backend: WebBackend, streams: EventStreams): Hono<Node> {
  const app = new Hono<Node>({
    getPath: ({ url }) => withoutPrefix(new URL(url).pathname, backend.addresses()),
  });
  const pair = pairingHandler(backend);
  const asset = assetsIn(backend.assets);

  const deviceOf = ({ req }: Context<Node>): Device => {
    const device = backend.devices.authenticate(req.header(tokenHeader) ?? '');
    if (device === 'expired') throw new PairingExpired();
    if (device) return device;
    throw new HttpError(401, msg`This device is not paired, or was revoked. Pair it from your computer.`);
  };

  app.use((c, next) => {
    checkSource(c.env.incoming.headers, backend.addresses());
    return next();
  });

  app.post('/api/pair', async (c) => c.json(pair(await readJson(c.env.incoming, maxPairingBytes))));

  app.post('/api/unpair', (c) => {
    backend.devices.revoke(deviceOf(c).id);
    return c.json({});
  });

  app.get('/api/device', (c) => {
    const { id, name, terminal } = deviceOf(c);
    const push = backend.devices.subscriptions().some(({ device }) => device === id);
    return c.json<DeviceState>({ name, terminal, push, pushKey: backend.devices.pushKeys().publicKey });
  });

  app.post('/api/push', async (c) => {
    const { id } = deviceOf(c);
    const body = await readJson(c.env.incoming, maxSubscriptionBytes);
    const { subscription } = parse(PushRequest, body, msg`The subscription`);
    const language = languageOf(c.req.header(languageHeader));
    backend.devices.subscribe(id, subscription && { ...subscription, language });
    return c.json({});
  });

  app.post('/api/call/:name', async (c) => {
    deviceOf(c);
    const input = await readJson(
      c.env.incoming,
      takesAttachments(c.req.param('name')) ? maxUploadBytes : maxCallBytes,
    );
    // Checked again, since the body may arrive after the device was revoked.
    const { name } = deviceOf(c);
    const devam = backend.connect({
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
    streams.add(id, outgoing, backend.connect({ channel: 'web', trusted: true, name, listens: true }));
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
    const { status, body } = describeFailure(error, c.req.header(languageHeader));
    if (status === 500) backend.log.warn(`The web page failed a request: ${body.error.message}`);
    return c.json(body, status);
  };
  app.notFound((c) => refuse(new DevamError('not-found', msg`Devam serves nothing at this address.`), c));
  app.onError(refuse);
  return app;
}

const PushRequest = z.object({ subscription: PushSubscription.optional() });

function takesAttachments(name: string): boolean {
  const input: z.ZodType | undefined = isOperation(name) ? operations[name].input : undefined;
  return input instanceof z.ZodObject && 'attachments' in input.shape;
}

/** A browser may know a zone that this Node does not. The computer's own then stands in. */
function knownZone(timeZone: string | undefined): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** What the web server needs of the owner. */
export interface WebBackend {
  /** The folder of the built page. */
  assets: string;
  log: Log;
  now(): number;
  /** The URLs that lead to the page. */
  addresses(): string[];
  connect(caller: InputOf<'caller.hello'>): Devam & { close(): void };
  /** Where a live run's terminal is. */
  terminalOf(task: number, run: number | undefined): Promise<Address | undefined>;
  devices: {
    pair(code: string, name: string): { token: string } | undefined;
    authenticate(token: string): Device | 'expired' | undefined;
    revoke(id: string): unknown;
    onRevoked(listener: (id: string) => void): () => void;
    onTerminalWithdrawn(listener: (id: string) => void): () => void;
    subscribe(id: string, push: (PushSubscription & { language: Language }) | undefined): void;
    subscriptions(): { device: string }[];
    pushKeys(): { publicKey: string };
  };
}

/** In every operation that a device may call, this is the only way to name a folder. */
const WithDirectory = z.object({ directory: z.string() });

/** Does what a paired device asks, within Devam's projects. The contract checks the input. */
async function callForDevice(devam: Devam, name: string, input: unknown): Promise<unknown> {
  if (!isOperation(name) || !operations[name].access.includes('remote'))
    throw new DevamError('refused', msg`"${name}" cannot be done from the web page.`);

  const directory = WithDirectory.safeParse(input).data?.directory;
  if (directory !== undefined) {
    const { projects } = await devam.call('overview', {});
    if (!projects.some(({ root }) => root === directory))
      throw new DevamError('refused', msg`The web page can name only the folder of one of Devam's projects.`);
  }
  return devam.call(name, input as never);
}

const PairingRequest = z.object({ code: z.string().max(100), name: z.string().max(200) });

/** Counted for all callers together, since through a tunnel they all come from one address. */
const maxMisses = 10;
/** Short enough to wait out after a run of typing mistakes. */
const missesCountMs = 60_000;

/** Trades a pairing code for a token, and stops answering whoever guesses. */
function pairingHandler(backend: Pick<WebBackend, 'devices' | 'now'>): (body: unknown) => { token: string } {
  let misses: number[] = [];
  return (body) => {
    const { code, name } = parse(PairingRequest, body, msg`The pairing request`);
    const now = backend.now();
    misses = misses.filter((at) => now - at < missesCountMs);
    if (misses.length >= maxMisses)
      throw new HttpError(429, msg`Too many wrong codes. Try again in a minute.`);
    const paired = backend.devices.pair(code, name);
    if (paired) return { token: paired.token };
    misses.push(now);
    throw new HttpError(403, msg`That code is wrong, used or expired. Make a new one on your computer.`);
  };
}
