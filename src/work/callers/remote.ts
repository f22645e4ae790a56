import { accessOf, type Caller } from '../../contract/operations/callers';
import type { AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';

export function isRemote(caller: Caller): boolean {
  const access = accessOf(caller);
  return access !== 'desk' && access !== 'run';
}

/** Where Devam cannot see what an agent is doing, a message could be a command. That is for the desk only. */
export function requireReachable(agent: AgentTraits, caller: Caller): void {
  if (isRemote(caller) && agent.takesMessages !== 'signals') throw unreachableFromAfar(agent.name);
}

export function unreachableFromAfar(agentName: string): DevamError {
  const cause = `Devam cannot tell what ${agentName} is doing, so a message could run as a command.`;
  return new DevamError('refused', `${cause} Use the editor or the command line for it.`);
}
