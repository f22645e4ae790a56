import { builtInAgents } from '../agents/registry';
import type { Environment } from '../model/agent';
import { treeVariable } from '../platform/processes';

/** These describe the editor's own process, or a terminal that the agent is not in. */
const notTheAgents = ['ELECTRON_RUN_AS_NODE', 'COLUMNS', 'LINES', 'TERMCAP', 'TMUX', 'TMUX_PANE', 'STY'];

/** The person's environment, as a terminal would hand it to a program. */
export function agentEnvironment(given: Environment, keeperId: string, mark: string): Environment {
  // An editor that an agent's command started has that session's variables, and would make this agent a part of it.
  const dropped = [
    ...notTheAgents,
    ...builtInAgents.flatMap((agent) => agent.sessionVariables?.(given) ?? []),
  ];
  return {
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !dropped.includes(name))),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    DEVAM_RUN: keeperId,
    [treeVariable]: mark,
  };
}
