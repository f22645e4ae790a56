import { randomBytes, timingSafeEqual } from 'node:crypto';

/** 80 random bits: short enough for paths and indexes, and safe on file systems that ignore case. */
export function newId(): string {
  return randomBytes(10).toString('hex');
}

export function newToken(): string {
  return randomBytes(32).toString('base64url');
}

export function sameToken(given: string | undefined, expected: string): boolean {
  const [a, b] = [Buffer.from(given ?? ''), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
