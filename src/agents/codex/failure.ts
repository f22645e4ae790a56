import type { Failure } from '../../model/turn';

const limit = /limit_?exceeded|budget_?exceeded|"http_?status_?code":(402|429)\b/i;
const logIn = /unauthorized|"http_?status_?code":401\b/i;

/** `info` is Codex's own code for the error: a word, or an object with an HTTP status. Some errors have only words. */
export function failureOf(message: string, info: unknown): Failure {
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
