import * as z from 'zod';
import { ContentHash } from '../../model/file-change';
import { Diff, Scope } from '../diff';
import { aTask, operation } from './operation';

const aDiff = { ...aTask, scope: Scope.default({ of: 'run' }) };
const Base64 = z.string();

export const changeOperations = {
  /** With `look`, the person is opening it: a running turn is read up to now, and what is shown counts as seen. */
  'changes.list': operation({ ...aDiff, look: z.boolean().default(false) }, Diff),
  /** A patch that `git apply` takes. */
  'changes.patch': operation(aDiff, z.object({ diff: Diff, patch: Base64 })),
  /** One side of a file. */
  'changes.read': operation({ ...aTask, hash: ContentHash }, Base64),
};
