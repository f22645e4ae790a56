import type { Period } from '../words/mark';

/** How a request points at its task. With nothing set, it means the current one. */
export interface Mention {
  /** The describing words, as typed. */
  name?: string;
  /** What the person called it: "task", or something vaguer such as "one" or "bug". */
  noun?: 'task' | 'thing';
  number?: number;
  /** An agent that worked on it. */
  author?: string;
  period?: Period;
  pick?: 'pointer' | 'latest' | 'previous' | 'failed';
}
