import type { Failure } from '../../model/turn';

/** Reads an API error from Claude Code's name for it and the words it showed. */
export function failureOf(
  error = '',
  message = 'Claude Code failed and did not say why.',
  resetsAt?: number,
): Failure {
  if (/rate_limit|billing/.test(error) || /usage limit|hit your .*limit/i.test(message.slice(0, 200))) {
    return { kind: 'usage-limit', message, resetsAt };
  }
  if (/auth/.test(error) || message.includes('/login')) return { kind: 'log-in', message };
  return { kind: 'other', message };
}
