import type { RefusalBody } from '../../src/contract/web-protocol';
import type { ErrorCode } from '../../src/model/errors';
import { CallError } from '../components/use-request';
import { said } from './said';

/** `unreachable` is any answer that is not Devam's own, such as a tunnel's error page. The request may have arrived. */
export class Failure extends CallError {
  constructor(
    readonly kind: 'unreachable' | 'revoked' | 'expired' | 'refused',
    code: ErrorCode,
    message: string,
  ) {
    super(code, message);
  }
}

export const unreachable = () => new Failure('unreachable', 'unreachable', said.connection.noAnswer);

/** A successful response from `api/<path>`, which is relative so that any prefix works. Otherwise a `Failure`. */
export async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`api/${path}`, { ...init, redirect: 'error' }).catch(() => undefined);
  if (!response) throw unreachable();
  if (response.ok) return response;
  const { error } = ((await response.json().catch(() => null)) ?? {}) as Partial<RefusalBody>;
  if (typeof error?.code !== 'string' || typeof error.message !== 'string') throw unreachable();
  const kind = response.status !== 401 ? 'refused' : error.expired ? 'expired' : 'revoked';
  throw new Failure(kind, error.code, error.message);
}
