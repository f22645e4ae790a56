/** What the arguments of `devam claude` or `devam codex` ask for. */
export type Invocation =
  /** The agent runs by itself. `because` is the argument that keeps a conversation from being recorded, if it is one. */
  | { kind: 'bare'; because?: string }
  /** `args` is what is left for the agent. `resume` is the latest conversation, one to pick, or one that is named. */
  | {
      kind: 'session';
      args: string[];
      /** Those of `args` that only narrow what the agent may do. */
      limits: string[];
      prompt?: string;
      resume?: 'last' | 'pick' | { name: string };
    };
