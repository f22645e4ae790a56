import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { deviceIdleDays, type RefusalBody } from '../../contract/web-protocol';
import { languageOf } from '../../i18n/languages';
import { msg, translate, type Text } from '../../i18n/phrase';
import { DevamError, textOf, type ErrorCode } from '../../model/errors';

/** Any port: a forwarder on this machine, or at the far end of SSH, chooses its own. */
const loopbackHost = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/**
 * Refuses a request that was addressed to a name the person never gave, as after DNS rebinding, or that another site
 * made. `X-Forwarded-*` is never believed: any caller can write it.
 */
export function checkSource(headers: IncomingHttpHeaders, addresses: string[]): void {
  const known = addresses.map((address) => new URL(address));
  const host = headers.host?.toLowerCase() ?? '';
  const next = msg`If that is your own tunnel, add it with \`devam web on --public-address URL\`.`;
  const isHost = (url: URL) =>
    host === url.host || host === `${url.host}:${url.protocol === 'https:' ? 443 : 80}`;
  if (!loopbackHost.test(host) && !known.some(isHost))
    throw new DevamError('refused', msg`Devam does not answer to the name "${host}". ${next}`);

  const { origin } = headers;
  const own = loopbackHost.test(host) && (origin === `http://${host}` || origin === `https://${host}`);
  if (origin !== undefined && !own && !known.some((url) => url.origin === origin))
    throw new DevamError('refused', msg`Devam takes no requests from pages of ${origin}. ${next}`);
}

/** The path within the page, whether or not a proxy has taken its prefix off. */
export function withoutPrefix(pathname: string, addresses: string[]): string {
  const prefixes = addresses.map((address) => new URL(address).pathname);
  const [longest = '/'] = prefixes
    .filter((each) => pathname.startsWith(each))
    .sort((a, b) => b.length - a.length);
  return pathname.slice(longest.length - 1);
}

/** A request's JSON. Reading stops at `maxBytes`, whatever length the request declared. */
export async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    throw new HttpError(415, msg`The request must be sent as application/json.`);
  const tooLarge = () =>
    new DevamError('too-large', msg`The request is larger than ${maxBytes / 1024} KiB. Nothing was done.`);
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();

  const chunks: Buffer[] = [];
  let size = 0;
  // The connection must outlive the loop, or the refusal could not be sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)));
  } catch {
    throw new DevamError('bad-input', msg`The request is not JSON in UTF-8. Nothing was done.`);
  }
}

/** An error whose HTTP status does not follow from its code. */
export class HttpError extends DevamError {
  constructor(
    readonly status: ContentfulStatusCode,
    text: Text,
  ) {
    super('refused', text);
  }
}

export class PairingExpired extends HttpError {
  constructor() {
    super(
      401,
      msg`This device was not used for ${deviceIdleDays} days, so its pairing has expired. Pair it again.`,
    );
  }
}

const statuses: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  'bad-input': 400,
  refused: 403,
  untrusted: 403,
  'not-found': 404,
  'too-large': 413,
  internal: 500,
};

export function describeFailure(
  error: unknown,
  language?: string,
): { status: ContentfulStatusCode; body: RefusalBody } {
  const code = error instanceof DevamError ? error.code : 'internal';
  const status = error instanceof HttpError ? error.status : (statuses[code] ?? 409);
  return {
    status,
    body: {
      error: {
        code,
        message: translate(textOf(error), languageOf(language)),
        expired: error instanceof PairingExpired || undefined,
      },
    },
  };
}
