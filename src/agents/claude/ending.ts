import type { Ending } from '../../model/session';

/** Enough for an error and its hint, and little enough for a notification. */
const lastLines = 8;
const lastCharacters = 800;

/** Reads an exit that Devam did not ask for. */
export function endingOf(exitCode: number, screen: string, hadBeenReady: boolean): Ending {
  if (hadBeenReady && exitCode === 0) return { reason: 'quit' };
  if (!hadBeenReady && screen.replace(/\s/g, '').includes('Noconversationfound')) {
    return { reason: 'forgotten', detail: 'Claude Code no longer has this conversation.' };
  }
  if (!hadBeenReady && /trust this folder/i.test(screen)) {
    const detail = 'Claude Code was not told to trust this folder. Continue the task to be asked again.';
    return { reason: 'failed', detail };
  }
  const lines = screen.split('\n').filter((line) => /[\p{L}\p{N}]/u.test(line));
  const words = lines.slice(-lastLines).join('\n').trim().slice(-lastCharacters);
  const [what, next] = hadBeenReady
    ? ['ended unexpectedly', 'Continue the task to resume the conversation.']
    : [
        'exited as it started',
        'Check that it runs in a terminal, and its executable and arguments in the settings.',
      ];
  const said = words ? ` Its last words:\n${words}\n` : ' ';
  return { reason: 'failed', detail: `Claude Code ${what} (exit code ${exitCode}).${said}${next}` };
}
