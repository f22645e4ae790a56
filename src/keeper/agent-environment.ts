import type { Environment } from '../model/agent';
import { treeVariable } from '../platform/processes';

/** These describe the editor's own process, or a terminal that the agent is not in. */
const notTheAgents = ['ELECTRON_RUN_AS_NODE', 'COLUMNS', 'LINES', 'TERMCAP', 'TMUX', 'TMUX_PANE', 'STY'];

/**
 * What an agent sets for the commands that it runs. An editor or a `devam serve` that such a command started passes them
 * on, and an agent that has them takes itself for a part of that other session.
 */
const ofAnotherSession = [
  'AI_AGENT',
  'CLAUDECODE',
  'CLAUDE_CODE_CHILD_NOTES_DIR',
  'CLAUDE_CODE_CHILD_SESSION',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_EXECPATH',
  'CLAUDE_CODE_MESSAGING_SOCKET',
  'CLAUDE_CODE_MESSAGING_TOKEN',
  'CLAUDE_CODE_PERSONS_COREDUMP_FILTER',
  'CLAUDE_CODE_SESSION_ATTENDED',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS',
  'CLAUDE_EFFORT',
  'CLAUDE_PID',
  'CODEX_THREAD_ID',
];

/** The person's environment, as a terminal would hand it to a program. */
export function agentEnvironment(given: Environment, keeperId: string, mark: string): Environment {
  const dropped = [...notTheAgents, ...ofAnotherSession];
  // Claude Code turns git's editor off, which in a shell of the person's would commit with no message asked.
  if (given.CLAUDECODE && given.GIT_EDITOR === 'true') dropped.push('GIT_EDITOR');
  return {
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !dropped.includes(name))),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    DEVAM_RUN: keeperId,
    [treeVariable]: mark,
  };
}
