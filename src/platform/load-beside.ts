import { createRequire } from 'node:module';

/** Loads another bundle of `dist` only when it is needed. */
export function loadBeside(file: string): unknown {
  return createRequire(__filename)(`./${file}`);
}
