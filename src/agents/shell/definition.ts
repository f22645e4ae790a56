import type { Adapter } from '../adapter';
import type { AgentDefinition } from '../definition';

/** The person's own work as a run: one turn, from before the first keystroke until the shell exits. */
export const shell: AgentDefinition = {
  traits: { id: 'shell', name: 'Shell', resumes: false, reviews: false, takesMessages: 'notes' },
  program: { name: ({ SHELL }) => (process.platform === 'win32' ? 'powershell' : SHELL || '/bin/sh') },
  parts: [],
  options: [],
  adapter: () => Promise.resolve(shellAdapter),
};

const shellAdapter: Adapter = async ({ command }, host) => {
  await host.beginTurn();
  return {
    command,
    started: () => host.signal({ type: 'activity', activity: 'unknown' }),
    interrupt: () => host.terminal.write('\x03'),
    // A shell exits with its last command's status, which says nothing of the shell.
    ending: () => ({ reason: 'quit' }),
  };
};
