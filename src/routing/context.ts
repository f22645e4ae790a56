import type { TaskIndex } from './task-index';

/** Everything a decision depends on, beside the words. */
export interface Context {
  tasks: TaskIndex;
  /** The number of the person's current task. */
  focus?: number;
  /** The project they are looking at. Without it, the focus's. */
  projectId?: string;
  now: number;
  timeZone: string;
  agents: readonly { id: string; name: string }[];
}
