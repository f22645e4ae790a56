import type { Text } from '../i18n/phrase';
import type { Environment } from '../model/agent';
import type { Answer } from '../model/approval';
import type { KeeperEvent } from '../model/keeper-event';
import type { MessagePart } from '../model/message';
import type { RunOptions } from '../model/run';
import type { Ending } from '../model/session';
import type { TranscriptEntry } from '../model/transcript';
import type { Outcome } from '../model/turn';
import type { Clock } from '../platform/clock';
import type { Log } from '../platform/log';
import type { Evidence } from './evidence';

/** Prepares one agent. It runs inside the keeper, before any terminal exists, and may start processes of its own. */
export type Adapter = (start: AgentStart, host: AgentHost) => Promise<AgentLink>;

export interface AgentStart {
  /** The resolved program, with the person's own arguments. */
  command: Command;
  directory: string;
  /** Further directories that it may work in, by their absolute paths. */
  addDirs?: string[];
  environment: Environment;
  /** The conversation to resume. Absent for a new one. */
  resume?: string;
  /** A new conversation's first message. It is delivered like any other, unless the link says `tookFirst`. */
  first?: string;
  /** The agent must be kept from writing, by its own means. */
  readOnly: boolean;
  /** Only those that the agent's definition lists. They override the person's own arguments. */
  options: RunOptions;
  /** Servers to give the agent beside the person's own. Their tools need no approval. */
  mcpServers: Record<string, McpServer>;
  /** A private folder that is removed with the keeper. */
  scratch: string;
}

export interface Command {
  file: string;
  args: string[];
}

interface McpServer extends Command {
  environment: Environment;
  /** The same server over HTTP, which saves a process where the agent can use it. */
  http?: { url: string; headers: Record<string, string> };
}

/** A running agent, as the keeper controls it. An agent leaves out what it has no use for. */
export interface AgentLink {
  /** What to run in a terminal, and what to add to its environment. An agent without it calls `host.end` when it exits. */
  command?: TerminalCommand;
  /** `command` carries the first message, so starting it delivers that message. */
  tookFirst?: boolean;
  /** What to run instead, when `screen` shows that the agent refused a part of `command` that it can do without. */
  fallback?(screen: string): TerminalCommand | undefined;
  /** Explains an exit of `command` that nobody asked for. `screen` is the terminal's last text. */
  ending?(exitCode: number, screen: string): Ending;
  /** The keeper is ready for signals. `pid` is that of `command`. */
  started(pid: number | undefined): void;
  /** Messages must wait a moment, and the person need do nothing: an agent with no signals seems to be at work, say. */
  busy?(): boolean;
  /**
   * Why a message cannot be delivered safely just now, as a sentence: a draft in the composer, an open menu. The keeper
   * keeps asking while a message waits.
   */
  obstacle?(): Text | undefined;
  /** Delivers one message. A `text` part is never taken for a command. Called one at a time, and never twice for a message. */
  send?(parts: MessagePart[]): Promise<Delivery>;
  /** Like `send`, into the running turn. It is called only while the agent works, with no approval open and no obstacle. */
  steer?(parts: MessagePart[]): Promise<Delivery>;
  /** The run's options, all of them, from its next turn on. */
  configure?(options: RunOptions): void;
  interrupt(): Promise<void> | void;
  /** Sends an answer. Only the `settled` signal says that the agent took it. Throws if it no longer asks. */
  answer?(approvalId: string, answer: Answer): Promise<void> | void;
  /** Releases what the adapter opened. The keeper ends the processes. */
  close?(): Promise<void> | void;
}

export type TerminalCommand = Command & { environment?: Environment };

export type Delivery =
  | { state: 'delivered' }
  /** Something came in the way, and nothing was typed. The message can be offered again. */
  | { state: 'deferred' }
  /** `refused` certainly did not reach the model, as when a hook of the person's blocked it. `unconfirmed` may have. */
  | { state: 'refused' | 'unconfirmed'; because: Text };

/** The events that an adapter reports as they are. */
export type AgentSignal = Extract<
  KeeperEvent,
  {
    type:
      | 'conversation'
      | 'activity'
      | 'missing'
      | 'title'
      | 'options'
      | 'gauges'
      | 'report'
      | 'asked'
      | 'settled';
  }
>;

/** The keeper, as an adapter sees it. Calls take effect in the order they were made. */
export interface AgentHost {
  signal(signal: AgentSignal): void;
  /**
   * Opens a turn unless one is open. Resolves once its first checkpoint is taken, has failed or has had its time:
   * hold the agent until then where the agent allows it.
   */
  beginTurn(): Promise<void>;
  /** Closes the open turn, if any, and resolves like `beginTurn`. */
  endTurn(outcome: Outcome): Promise<void>;
  /** Records a prompt that the person typed in the TUI. Call it after `beginTurn`. */
  typed(text: string): void;
  /** What others did to the task since the agent was last told. Each piece of news is handed out once. */
  takeNews(): string | undefined;
  /** The task's brief, up to date. Give it to the model once after each compaction, and when its conversation is cleared. */
  reminder(): string | undefined;
  /** Names a process of the adapter's own, so that it and its children end with the session. */
  adopt(pid: number): void;
  /** Ends the agent's processes, and runs `command` in the same terminal. `started` is then called again. */
  restart(command: TerminalCommand): Promise<void>;
  /** Ends the session, and every process of it. */
  end(ending: Ending): void;
  evidence: Evidence;
  /** What an agent with no terminal shows of its open turn. Absent between turns. */
  readonly transcript: Transcript | undefined;
  terminal: AgentTerminal;
  clock: Clock;
  log: Log;
}

export interface Transcript {
  /** Continues the last entry if that is of this type, and else begins one. */
  append(type: 'text' | 'thought', text: string): void;
  /** Adds an entry, or replaces the one that was given the same key in this turn. Approvals are added by the keeper. */
  set(key: string, entry: TranscriptEntry): void;
}

export interface AgentTerminal {
  readonly size: { columns: number; rows: number };
  write(data: string): void;
  /** Some of what was written is still waiting for the agent to read it. */
  readonly isWriting: boolean;
  /** Like `alone`, with the agent's terminal at least this large meanwhile. */
  enlarged<T>(size: AgentTerminal['size'], action: () => Promise<T>): Promise<T>;
  /** Keeps the person's keystrokes back until `action` is done, so that they cannot mix with ours. */
  alone<T>(action: () => Promise<T>): Promise<T>;
  /** The visible screen now. Only for judging whether typing is safe: state comes from the agent's signals. */
  view(): ScreenView;
  onOutput(listener: () => void): void;
  /** What the person types or pastes in an attached terminal. */
  onInput(listener: (data: string) => void): void;
}

export interface ScreenView {
  lines: string[];
  /** The same lines with dim cells blanked, which tells a placeholder from a draft. */
  solidLines: string[];
  cursor: { row: number; column: number };
  bracketedPaste: boolean;
}
