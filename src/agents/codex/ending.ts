import type { Ending } from '../../model/session';

const lastWordsLength = 600;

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
    .slice(-lastWordsLength);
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
