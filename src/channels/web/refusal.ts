import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { deviceIdleDays, type RefusalBody } from '../../contract/web-protocol';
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

export class PairingExpired extends Refusal {
  constructor() {
    super(
      401,
      `This device was not used for ${deviceIdleDays} days, so its pairing has expired. Pair it again.`,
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

export function describeFailure(error: unknown): { status: ContentfulStatusCode; body: RefusalBody } {
  const code = error instanceof DevamError ? error.code : 'internal';
  const status = error instanceof Refusal ? error.status : (statuses[code] ?? 409);
  return {
    status,
    body: {
      error: { code, message: messageOf(error), expired: error instanceof PairingExpired || undefined },
    },
  };
}
