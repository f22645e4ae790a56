import type { OwnerEvent } from '../../src/contract/events';
import type { RefusalBody } from '../../src/contract/web-protocol';
import type { ErrorCode } from '../../src/model/errors';
import { t } from '../components/i18n';
import { CallError } from '../components/use-request';

/** `unreachable` is any answer that is not Devam's own, such as a tunnel's error page. The request may have arrived. */
export class RequestError extends CallError {
  constructor(
    readonly kind: 'unreachable' | 'revoked' | 'expired' | 'refused',
    code: ErrorCode,
    message: string,
  ) {
    super(code, message);
  }
}

export const unreachable = () =>
  new RequestError('unreachable', 'unreachable', t`Your computer did not answer.`);

/** A successful response from `api/<path>`, which is relative so that any prefix works. Otherwise a `Failure`. */
export async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`api/${path}`, { ...init, redirect: 'error' }).catch(() => undefined);
  if (!response) throw unreachable();
  if (response.ok) return response;
  const { error } = ((await response.json().catch(() => null)) ?? {}) as Partial<RefusalBody>;
  if (typeof error?.code !== 'string' || typeof error.message !== 'string') throw unreachable();
  const kind = response.status !== 401 ? 'refused' : error.expired ? 'expired' : 'revoked';
  throw new RequestError(kind, error.code, error.message);
}

/**
 * The events of each chunk of a stream: none, for a heartbeat. `EventSource` would do this, but it cannot send the
 * token in a header and it hides heartbeats.
 */
export async function* readEvents(response: Response): AsyncGenerator<OwnerEvent[]> {
  if (!response.body || !response.headers.get('content-type')?.startsWith('text/event-stream')) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() ?? '';
    yield lines
      .filter((line) => line.startsWith('data:'))
      .map((line) => JSON.parse(line.slice(5)) as OwnerEvent);
  }
}
