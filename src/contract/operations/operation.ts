import * as z from 'zod';
import { Ordinal } from '../../model/values';

export function operation<Shape extends z.ZodRawShape, Output extends z.ZodType>(
  input: Shape,
  output: Output,
) {
  return { input: z.object(input), output };
}

export const Nothing = z.void();

export const aTask = { task: Ordinal };

/** A run that is left out is the task's current one. */
export const aRun = { task: Ordinal, run: Ordinal.optional() };
