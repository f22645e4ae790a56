import * as z from 'zod';
import { Ordinal } from '../../model/values';

/**
 * Who is calling, as far as access goes.
 *
 * - `desk`: the person, in a trusted window or their own terminal.
 * - `untrusted`: a window that is not trusted, or a caller that has not said who it is.
 * - `run`: the command line, started by an agent inside one of Devam's runs.
 * - `remote`: a paired device or a linked chat.
 * - `mcp`: an agent's tools.
 */
export type Access = 'desk' | 'untrusted' | 'run' | 'remote' | 'mcp';

/** The person at the desk may call every operation. Anyone else must be listed in `alsoFor`. */
export function operation<Shape extends z.ZodRawShape, Output extends z.ZodType>(
  input: Shape,
  output: Output,
  alsoFor: Exclude<Access, 'desk'>[] = [],
) {
  const access: readonly Access[] = ['desk', ...alsoFor];
  return { input: z.object(input), output, access };
}

export const Nothing = z.void();

export const aTask = { task: Ordinal };

/** A run that is left out is the task's current one. */
export const aRun = { task: Ordinal, run: Ordinal.optional() };
