import * as z from 'zod';
import type { Ending } from '../../model/session';
import type { Failure } from '../../model/turn';
import { readJson } from './protocol';

const usageLimitCode = /limit_?exceeded|budget_?exceeded|"http_?status_?code":(402|429)\b/i;
const logInCode = /unauthorized|"http_?status_?code":401\b/i;

/** For some statuses Codex's message is the provider's whole response. */
const Body = z.object({ error: z.object({ message: z.string() }) });

/** `info` is Codex's own code for the error: a word, or an object with an HTTP status. Some errors have only words. */
export function failureOf(words: string, info: unknown): Failure {
  const message = Body.safeParse(readJson(words)).data?.error.message ?? words;
  const code = JSON.stringify(info ?? '');
  if (usageLimitCode.test(code) || /usage limit|quota exceeded/i.test(message))
    return { kind: 'usage-limit', message };
  if (
    logInCode.test(code) ||
    /401 Unauthorized|(log|sign) ?in again|Missing environment variable/i.test(message)
  ) {
    return { kind: 'log-in', message };
  }
  return { kind: 'other', message };
}

const errorTailLength = 600;

/** Reads an exit of the TUI that nobody asked for. */
export function endingOf(exitCode: number, screen: string, resume: string | undefined): Ending {
  if (exitCode === 0) return { reason: 'quit' };
  // The terminal may have wrapped the sentence anywhere.
  if (resume && screen.replace(/\s/g, '').includes(`NosavedsessionfoundwithID${resume}`)) {
    return { reason: 'forgotten', detail: `Codex no longer has the conversation ${resume}.` };
  }
  const lines = screen.split('\n').map((line) => line.trim());
  const error = lines.findLastIndex((line) => /^error\b/i.test(line));
  const lastWords = lines
    .slice(Math.max(error, 0))
    .filter(Boolean)
    .slice(-8)
    .join('\n')
    .slice(-errorTailLength);
  const detail = [
    `Codex exited with status ${exitCode}.`,
    lastWords,
    'Check that `codex` starts in a terminal with the arguments in your settings, then continue the task.',
  ];
  return { reason: 'failed', detail: detail.filter(Boolean).join('\n') };
}

/** Why the conversation that was to be resumed could not be opened, from the server's refusal. */
export function refusedResume(message: string): Ending {
  if (/no rollout found/i.test(message)) {
    return {
      reason: 'forgotten',
      detail: `Codex no longer has the conversation: ${message}. Continue the task to start from its brief.`,
    };
  }
  const next = /active writer/i.test(message)
    ? 'Another Codex has it open. Close that one, then continue the task.'
    : 'Continue the task to try again, or retry it in a new run.';
  return { reason: 'failed', detail: `Codex could not resume the conversation: ${message}. ${next}` };
}
