import type { AgentTraits } from './agent';
import type { Session } from './session';

/** How a run with no live process gets back to its conversation. */
export type WayBack =
  | { kind: 'resume'; session: Session }
  | { kind: 'brief'; because: 'never-started' | 'provider-forgot' | 'agent-cannot-resume' };

/** `spoke` is whether the session has had a turn: providers keep no conversation that has not. */
export function wayBack(session: Session | undefined, spoke: boolean, agent: AgentTraits): WayBack {
  if (!session || !spoke) return { kind: 'brief', because: 'never-started' };
  if (!agent.resumes || !session.providerId) return { kind: 'brief', because: 'agent-cannot-resume' };
  if (session.ending?.reason === 'forgotten') return { kind: 'brief', because: 'provider-forgot' };
  return { kind: 'resume', session };
}
