import { createRequire } from 'node:module';

/** Loads another bundle of `dist` only when it is needed. The owner's is large, and most processes never own. */
export function loadBeside(file: string): unknown {
  return createRequire(__filename)(`./${file}`);
}
