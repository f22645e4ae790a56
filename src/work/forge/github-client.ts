import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import { timeOf } from '../../contract/labels';
import { msg } from '../../i18n/phrase';
import { DevamError, messageOf } from '../../model/errors';
import { oneLine } from '../../model/text';
import { hostOf, type Tokens } from './tokens';

type Response = Awaited<ReturnType<Octokit['request']>>;
type Headers = Response['headers'];

const answerMs = 30_000;
/** A request waits out a limit that is this short. A longer one is told to the person. */
const patienceMs = 10_000;
/** How long to stay away when GitHub limits without saying for how long. It doubles each time in a row. */
const firstPauseMs = 60_000;
const mostCached = 300;
const pageSize = 100;

const Refusal = z.object({
  message: z.string().catch(''),
  errors: z
    .array(
      z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]).catch(''),
    )
    .catch([]),
});

/** Calls one GitHub API as its documents ask: one request at a time, conditionally, and not at all while it is limited. */
export class GitHubClient {
  readonly octokit;
  /** GitHub asks not to be polled more often than this. */
  pollMs = 0;
  private limitedUntil = 0;
  private pauseMs = firstPauseMs;
  /** By URL, the least recently used first. An answer that has not changed does not count against the limit. */
  private readonly cache = new Map<string, Response>();
  private readonly inOrder = pLimit(1);

  constructor(
    private readonly api: string,
    private readonly tokens: Tokens,
    private readonly now: () => number,
  ) {
    const quiet = { debug() {}, info() {}, warn() {}, error() {} };
    this.octokit = new (Octokit.plugin(paginateRest))({ baseUrl: api, userAgent: 'devam', log: quiet });
    this.octokit.hook.wrap('request', (send, options) => {
      const { url, method } = this.octokit.request.endpoint.parse(options);
      return this.inOrder(() =>
        this.request(url, method, async (headers) => {
          const request = { ...options.request, log: quiet, signal: AbortSignal.timeout(answerMs) };
          // The hooks within this one are bound to this very object.
          return send(Object.assign(options, { request, headers: { ...options.headers, ...headers } }));
        }),
      );
    });
  }

  private async request(
    url: string,
    method: string,
    send: (headers: Record<string, string>) => Promise<Response>,
    isRetry = false,
  ): Promise<Response> {
    // The link to a next page is the server's word, and the token goes to no other server.
    if (new URL(url).origin !== new URL(this.api).origin)
      throw new DevamError(
        'refused',
        msg`${this.host} pointed to ${new URL(url).host}, which was not followed.`,
      );
    const wait = this.limitedUntil - this.now();
    if (wait > patienceMs) throw this.limited();
    if (wait > 0) await sleep(wait);

    const token = await this.tokens.for(this.api);
    const known = method === 'GET' ? this.cache.get(url) : undefined;
    const response = await send({
      authorization: `Bearer ${token}`,
      accept: 'application/vnd.github+json',
      'x-github-api-version': '2022-11-28',
      ...(known?.headers.etag && { 'if-none-match': known.headers.etag }),
    }).catch((error: unknown) => {
      const { response: refusal } = error as { response?: Response };
      if (refusal) return refusal;
      const cause = oneLine(messageOf(error).replaceAll(token, '…'), 200);
      throw new DevamError(
        'offline',
        msg`${this.host} cannot be reached: ${cause}. Try again when you are online.`,
      );
    });

    const { status, headers } = response;
    const refusal = status >= 400 ? Refusal.safeParse(response.data).data : undefined;
    const said = oneLine(
      [refusal?.message, ...(refusal?.errors ?? [])].join(' ').replaceAll(token, '…'),
      400,
    );
    if (
      this.noteLimits(headers, status === 429 || (status === 403 && /rate limit/i.test(said))) &&
      status >= 400
    ) {
      if (isRetry) throw this.limited();
      return this.request(url, method, send, true);
    }
    if (status === 401) throw this.tokens.reject(this.api, token);
    if (status >= 400) throw this.failure(status, new URL(url).pathname, said);
    const isSame = status === 304 && known;
    const answer = isSame ? { ...known, headers: { ...known.headers, ...headers } } : response;
    if (method === 'GET') this.remember(url, answer);
    // Paging takes an answer apart.
    return structuredClone(answer);
  }

  /** Notes when the next request may be sent, and says whether that is later than now. */
  private noteLimits(headers: Headers, isLimited: boolean): boolean {
    const seconds = (name: string) => Number(headers[name] ?? 0) * 1000 || 0;
    this.pollMs = seconds('x-poll-interval') || this.pollMs;
    const reset = headers['x-ratelimit-remaining'] === '0' ? seconds('x-ratelimit-reset') : 0;
    const retryAfter = seconds('retry-after');
    const said = retryAfter ? this.now() + retryAfter : reset;
    this.limitedUntil = said || (isLimited ? this.now() + this.pauseMs : 0);
    this.pauseMs = isLimited ? this.pauseMs * 2 : firstPauseMs;
    return isLimited || this.limitedUntil > this.now();
  }

  private remember(url: string, response: Response): void {
    const { headers } = response;
    const data: unknown = response.data;
    this.cache.delete(url);
    // A last page that is full stays the same when another comes after it.
    const mayGrow = Array.isArray(data) && data.length === pageSize && !headers.link?.includes('rel="next"');
    if (headers.etag && !mayGrow && headers['content-type']?.includes('json')) this.cache.set(url, response);
    const [oldest = ''] = this.cache.keys();
    if (this.cache.size > mostCached) this.cache.delete(oldest);
  }

  private get host(): string {
    return hostOf(this.api);
  }

  private limited(): DevamError {
    const until = timeOf(Math.max(this.limitedUntil, this.now()));
    return new DevamError(
      'rate-limited',
      msg`The rate limit of ${this.host} is used up. Try again at ${until}.`,
    );
  }

  private failure(status: number, path: string, said: string): DevamError {
    if (status === 404 || status === 410)
      return new DevamError('not-found', msg`${this.host} has no ${path}, or your log-in may not see it.`);
    if (status >= 500)
      return new DevamError('offline', msg`${this.host} is in trouble (status ${status}). Try again later.`);
    return new DevamError('refused', msg`${this.host} refused with status ${status}: ${said}`);
  }
}
