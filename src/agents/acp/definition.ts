import type { AvailableCommand, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Environment } from '../../model/agent';
import { Mode } from '../../model/run';
import type { AgentStart } from '../adapter';
import type { AgentDefinition } from '../definition';

/** What there is to know about one agent beyond the Agent Client Protocol. Only the first four fields are needed. */
export interface AcpAgent {
  id: string;
  name: string;
  command: string;
  /** What to add to its command line and environment, so that it speaks the protocol and keeps to `start`. */
  launch(start: LaunchRequest): Launch | Promise<Launch>;
  package?: string;
  /** Set for an agent that `devam.customAgents` describes. */
  arguments?: string[];
  /** The arguments with which its program logs in. Without them, the agent is asked. */
  logIn?: string[];
  /** `launch` can keep it from writing. `mode` is the one of its modes that a review then needs. */
  review?: { mode?: string };
  /** Its name for each of Devam's modes that it has. Without this, the usual names are tried. */
  modes?: Partial<Record<Mode, string>>;
  hasEffort?: false;
  /** `launch` gives it the task's further directories. */
  takesAddDirs?: boolean;
  /** It reports every edit and command as a tool call. Otherwise a turn is credited with whatever changes during it. */
  reportsWrites?: boolean;
  /** It drops a prompt that was cancelled or that failed from its conversation, with all that it did for it. */
  forgetsUnfinished?: boolean;
  /** The title of a call that runs a command is that whole command. */
  titlesAreCommands?: boolean;
  /** The name of the tool that is called, and of the MCP server that has it. */
  toolOf?(call: ToolCallUpdate): { name?: string; server?: string };
  /** The plan that a call asks to go ahead with, if the call does not hold it. */
  planOf?(call: ToolCallUpdate): string | undefined;
  /** Its own files, such as plans, which are none of a turn's changes. */
  ownFiles?: RegExp;
  /** The ids of permission options that would write to the person's own settings. They are not offered. */
  savedOptions?: RegExp;
  /** The commands to offer, of those that it lists. A phone can send one, so none may change settings or permissions. */
  commands?(listed: AvailableCommand[]): AvailableCommand[];
  /** Methods of its own that it calls in case the client has them. */
  optionalMethods?: RegExp;
  /** An update that is meant for programs, though it has the form of something said. */
  isInternal?(update: SessionUpdate): boolean;
}

export type LaunchRequest = Pick<
  AgentStart,
  'command' | 'directory' | 'environment' | 'addDirs' | 'readOnly' | 'scratch'
> & {
  /** It is only asked what it offers, and gets no prompt. */
  isVisit?: boolean;
};

interface Launch {
  args: string[];
  environment?: Environment;
}

export function acpAgent(agent: AcpAgent): AgentDefinition {
  const { id, name, modes } = agent;
  const traits = { id, name, resumes: true, reviews: agent.review !== undefined, conversation: true };
  return {
    traits: { ...traits, takesMessages: 'signals' },
    program: { name: () => agent.command, package: agent.package, arguments: agent.arguments },
    parts: ['text', 'file', 'image', 'command'],
    options: agent.hasEffort === false ? ['model', 'mode'] : ['model', 'effort', 'mode'],
    modes: modes && Mode.options.filter((mode) => mode in modes),
    inspect: async (place) => (await import('./inspect')).inspectAcp(agent, place),
    logIn: async (place) => (await import('./inspect')).logInCommand(agent, place),
    adapter: async () => (await import('./adapter')).acpAdapter(agent),
  };
}
