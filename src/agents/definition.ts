import type { AgentOffer, AgentTraits, Environment } from '../model/agent';
import type { Invocation } from '../model/invocation';
import type { MessagePart } from '../model/message';
import type { Mode, RunOptions } from '../model/run';
import type { Adapter, AgentStart, Command } from './adapter';
import type { History } from './history/history';

/** Everything that Devam knows about one agent. Nothing outside the agent's folder knows more. */
export interface AgentDefinition {
  traits: AgentTraits;
  program: Program;
  /** The kinds of part that its messages may have. A message with any other is refused. */
  parts: MessagePart['type'][];
  /** The options that a run of it may set. */
  options: (keyof RunOptions)[];
  /** The modes that it has, if not all. */
  modes?: Mode[];
  /** Asks the agent for its models and commands, without starting a conversation. */
  inspect?(place: Place): Promise<AgentOffer>;
  /** Its own way to log in, for a terminal. Without it, that is its program with no arguments. */
  logIn?(place: Place): Promise<Command>;
  /** Gives it a command such as `devam claude`. */
  readArguments?(args: string[]): Invocation;
  /** How to read its past conversations. Without it, they are not imported. */
  history?: History;
  /** The variables that it sets for its own commands. No agent that Devam starts inherits them. */
  sessionVariables?(environment: Environment): string[];
  /** Loaded on demand, since only a keeper starts agents. */
  adapter(): Promise<Adapter>;
}

export type Place = Pick<AgentStart, 'command' | 'directory' | 'environment'>;

/** How an agent's program is found. */
interface Program {
  /** A name to look for on the PATH, or a full path. */
  name(environment: Environment): string;
  /** The npm package to suggest when it is missing. */
  package?: string;
  /** Where else to look when the PATH does not have it. */
  findElsewhere?(environment: Environment): Promise<Command | undefined>;
  /** Set for an agent that `devam.customAgents` describes. Any other has the setting `devam.<id>.arguments`. */
  arguments?: string[];
}
