import { DevamError } from '../../model/errors';
import type { Adapter } from '../adapter';

const neverTyped = 'Devam never types into your shell.';

/** The person's own work as a run: one turn, from before the first keystroke until the shell exits. */
export const shellAdapter: Adapter = async ({ command }, host) => {
  await host.beginTurn();
  return {
    command,
    started: () => host.signal({ type: 'activity', activity: 'unknown' }),
    obstacle: () => neverTyped,
    deliver: () => Promise.reject(new DevamError('refused', neverTyped)),
    interrupt() {
      host.terminal.write('\x03');
      return Promise.resolve();
    },
    answer: () => Promise.reject(new DevamError('not-found', 'A shell asks for no approvals.')),
    // A shell exits with its last command's status, which says nothing of the shell.
    ending: () => ({ reason: 'quit' }),
    close: () => Promise.resolve(),
  };
};
