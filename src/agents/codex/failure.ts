import * as z from 'zod';
import type { Failure } from '../../model/turn';
import { readJson } from './protocol';

const limit = /limit_?exceeded|budget_?exceeded|"http_?status_?code":(402|429)\b/i;
const logIn = /unauthorized|"http_?status_?code":401\b/i;

/** For some statuses Codex's message is the provider's whole response. */
const Body = z.object({ error: z.object({ message: z.string() }) });

/** `info` is Codex's own code for the error: a word, or an object with an HTTP status. Some errors have only words. */
export function failureOf(words: string, info: unknown): Failure {
  const message = Body.safeParse(readJson(words)).data?.error.message ?? words;
  const code = JSON.stringify(info ?? '');
  if (limit.test(code) || /usage limit|quota exceeded/i.test(message))
    return { kind: 'usage-limit', message };
  if (
    logIn.test(code) ||
    /401 Unauthorized|(log|sign) ?in again|Missing environment variable/i.test(message)
  ) {
    return { kind: 'log-in', message };
  }
  return { kind: 'other', message };
}
