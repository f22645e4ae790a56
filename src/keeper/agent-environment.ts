import type { Environment } from '../model/agent';
import { treeVariable } from '../platform/process-tree';

/** These describe the editor's own process, or a terminal that the agent is not in. */
const notTheAgents = ['ELECTRON_RUN_AS_NODE', 'COLUMNS', 'LINES', 'TERMCAP', 'TMUX', 'TMUX_PANE', 'STY'];

/** The person's environment, as a terminal would hand it to a program. */
export function agentEnvironment(given: Environment, keeperId: string, mark: string): Environment {
  return {
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !notTheAgents.includes(name))),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    DEVAM_RUN: keeperId,
    [treeVariable]: mark,
  };
}
