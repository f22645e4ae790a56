import path from 'node:path';
import { DevamError } from '../../model/errors';

/** The owner's working directory is not the caller's, so a relative path would name another file. */
export function requireAbsolute(...paths: string[]): void {
  const wrong = paths.find((each) => !path.isAbsolute(each) || each.includes('\0'));
  if (wrong !== undefined) throw new DevamError('bad-input', `${wrong} is not an absolute path.`);
}
