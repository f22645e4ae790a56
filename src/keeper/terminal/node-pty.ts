import { createRequire } from 'node:module';
import path from 'node:path';
import type * as nodePty from 'node-pty';
import { DevamError, messageOf } from '../../model/errors';

export type NodePty = typeof nodePty;

/** Loads the copy beside the keeper's program. It is native code, so it can fail where nothing else does. */
export function loadNodePty(runtime: string): NodePty {
  try {
    return createRequire(path.join(runtime, 'keeper.js'))('./node-pty') as NodePty;
  } catch (error) {
    throw new DevamError(
      'launch-failed',
      `Devam cannot open terminals, because node-pty did not load on ${process.platform}-${process.arch}. ` +
        `Your tasks are safe. Reinstall Devam, then try again. (${messageOf(error).split('\n')[0] ?? ''})`,
    );
  }
}
