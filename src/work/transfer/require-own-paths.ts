import path from 'node:path';
import type { Caller } from '../../contract/operations/callers';
import { DevamError } from '../../model/errors';
import { isRemote } from '../callers/remote';

/** The owner reads and writes with the person's rights, which neither an agent nor a phone may borrow. */
export function requireOwnPaths(caller: Caller, ...paths: string[]): void {
  if (isRemote(caller) || caller.insideRun || caller.channel === 'mcp') {
    const next = 'Do it from the editor, or from a terminal of your own.';
    throw new DevamError('refused', `Export files cannot be written or restored from here. ${next}`);
  }
  const wrong = paths.find((each) => !path.isAbsolute(each) || each.includes('\0'));
  if (wrong !== undefined) throw new DevamError('bad-input', `${wrong} is not an absolute path.`);
}
