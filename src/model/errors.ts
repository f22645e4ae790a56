import * as z from 'zod';
import { msg, type Text } from '../i18n/phrase';

/** What a caller can act on. Scripts see these codes, so one is never renamed. */
export const ErrorCode = z.enum([
  'bad-input',
  'too-large',
  'not-found',
  'conflict',
  'replaced',
  'untrusted',
  'refused',
  'no-owner',
  'unreachable',
  'version',
  'agent-missing',
  'directory-missing',
  'git',
  'log-in',
  'offline',
  'rate-limited',
  'launch-failed',
  'store-damaged',
  'store-missing',
  'store-write',
  'internal',
]);
export type ErrorCode = z.infer<typeof ErrorCode>;

/** A failure that a person can read: what happened, to what, and what to do next. */
export class DevamError extends Error {
  override readonly name = 'DevamError';

  constructor(
    readonly code: ErrorCode,
    /** `message` is this in English. */
    readonly text: Text,
    options?: ErrorOptions,
  ) {
    super(String(text), options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Like `messageOf`, but still translatable. Use it for whatever is shown to the person. */
export function textOf(error: unknown): Text {
  return error instanceof DevamError ? error.text : messageOf(error);
}

/** Whether `error` carries one of these codes, ours or the operating system's (`ENOENT`). */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** Parses at a boundary. `what` names the value in the error: msg`The launch profile`. */
export function parse<T>(schema: z.ZodType<T>, value: unknown, what: Text): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map(({ path, message }) => {
    return path.length > 0 ? `${path.join('.')}: ${message}` : message;
  });
  throw new DevamError('bad-input', msg`${what} is not valid. ${faults.join('; ')}`);
}
