/**
 * What an adapter reports of its agent's work, so that a turn is credited only with the agent's own changes.
 * Where the agent can be held, hold it until a call resolves. None rejects.
 */
export interface Evidence {
  /** An edit tool is about to write these files, named by their absolute paths. */
  willEdit(paths: string[]): Promise<void>;
  /** An edit tool has written them. */
  edited(paths: string[]): Promise<void>;
  /** Something that can write anywhere begins: a command, a hook, another program's tool. `id` is the adapter's own. */
  commandBegan(id: string): Promise<void>;
  commandEnded(id: string): Promise<void>;
  /** The agent now works in another checkout or worktree. */
  movedTo(directory: string): Promise<void>;
}
