import { said } from './said';

/** `unreachable` is any answer that is not Devam's own, such as a tunnel's error page. The request may have arrived. */
export class Failure extends Error {
  constructor(
    readonly kind: 'unreachable' | 'unpaired' | 'refused',
    message: string,
  ) {
    super(message);
  }
}

export const unreachable = () => new Failure('unreachable', said.connection.noAnswer);

/** A successful response from `api/<path>`, which is relative so that any prefix works. Otherwise a `Failure`. */
export async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`api/${path}`, { ...init, redirect: 'error' }).catch(() => undefined);
  if (!response) throw unreachable();
  if (response.ok) return response;
  const body = (await response.json().catch(() => null)) as {
    error?: { code?: unknown; message?: unknown };
  } | null;
  const { code, message } = body?.error ?? {};
  if (typeof code !== 'string' || typeof message !== 'string') throw unreachable();
  throw new Failure(response.status === 401 ? 'unpaired' : 'refused', message);
}
