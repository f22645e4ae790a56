/**
 * What an adapter reports of its agent's work, so that a turn is credited only with the agent's own changes.
 * Where the agent can be held, hold it until a call resolves. None rejects. Outside a turn, only `reports` and `movedTo` count.
 */
export interface Evidence {
  /**
   * Whether every edit and command is being reported. It holds until it is called again. While it is off, as it is at
   * first, the whole turn counts as one command.
   */
  reports(everything: boolean): void;
  /** An edit tool is about to write these files, named by their absolute paths. It claims nothing yet. */
  willEdit(paths: string[]): Promise<void>;
  /** An edit tool has just written them. Leave out the agent's own files, such as its plans and its memory. */
  edited(paths: string[]): Promise<void>;
  /**
   * Something that can write anywhere begins: a command, a hook, another program's tool. `id` is the adapter's own.
   * End it while it waits for an approval, and begin it again afterwards. One that outlasts its turn is taken to run in the
   * background, so its time alone is weak evidence.
   */
  commandBegan(id: string, command?: CommandStart): Promise<void>;
  /** An id that is not running is passed over. */
  commandEnded(id: string): Promise<void>;
  /** The agent's working directory, whenever it is heard. The diff follows it into another worktree of the repository. */
  movedTo(directory: string): Promise<void>;
}

export interface CommandStart {
  /** The command line. The files that it names settle whose a change is when several agents run commands at once. */
  line?: string;
  /** When it began, in milliseconds since the epoch. Required unless the agent is held until the call resolves. */
  since?: number;
}
