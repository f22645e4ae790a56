import * as z from 'zod';

/** Ids name folders too, so they hold nothing that a path could misread. */
export const Id = z.string().regex(/^[\w-]{1,80}$/);

/** Milliseconds since the Unix epoch. */
export const Time = z.number().int().nonnegative();

export const Count = z.number().int().nonnegative();

/** The number that a person sees and types: a task's, a run's within its task, a turn's within its run. */
export const Ordinal = z.number().int().positive();

/** Where the person spoke. `terminal` is the agent's own TUI. */
export const Channel = z.enum(['editor', 'cli', 'terminal', 'web', 'telegram', 'mcp']);
export type Channel = z.infer<typeof Channel>;

/** Whether a URL names this machine. */
export function isLoopback(address: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(address).hostname);
}
