import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { DevamError, messageOf, type ErrorCode } from '../../model/errors';

/** An error whose HTTP status does not follow from its code. */
export class Refusal extends DevamError {
  constructor(
    readonly status: ContentfulStatusCode,
    message: string,
  ) {
    super('refused', message);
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

export function describeFailure(error: unknown) {
  const code = error instanceof DevamError ? error.code : 'internal';
  const status = error instanceof Refusal ? error.status : (statuses[code] ?? 409);
  return { status, body: { error: { code, message: messageOf(error) } } };
}
