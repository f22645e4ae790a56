import fs from 'node:fs';
import path from 'node:path';
import { hasCode } from '../model/errors';
import { newId } from './ids';
import { makePrivateDirectory } from './paths';

// Windows and macOS say when a process started only through a helper program, which is slow and may be forbidden.
// There a process of Devam's keeps a file of its own locked. The system drops the lock when the process ends,
// however it ends, and any other process can test the lock with one call.

const { O_CREAT, O_NONBLOCK, O_RDONLY, O_RDWR } = fs.constants;

/** Node passes these flags on, and has no names for them: libuv's `UV_FS_O_EXLOCK`, and BSD's `O_EXLOCK` and `O_SHLOCK`. */
const flags =
  process.platform === 'win32'
    ? { hold: 0x10000000, test: 0 }
    : { hold: 0x20 | O_NONBLOCK, test: 0x10 | O_NONBLOCK };

/** Makes a file in `folder` that stays locked for as long as this process lives, and removes those of ended ones. */
export function holdLivenessFile(folder: string): string {
  for (const name of fs.readdirSync(makePrivateDirectory(folder))) {
    if (!pidExists(parseInt(name))) fs.rmSync(path.join(folder, name), { force: true });
  }
  const file = path.join(folder, `${process.pid}-${newId()}`);
  fs.openSync(file, O_CREAT | O_RDWR | flags.hold, 0o600);
  return file;
}

export function isHeld(file: string): boolean {
  try {
    fs.closeSync(fs.openSync(file, O_RDONLY | flags.test));
    return false;
  } catch (error) {
    if (hasCode(error, 'EBUSY', 'EAGAIN')) return true;
    // Windows answers EPERM for a file that is being deleted.
    if (hasCode(error, 'ENOENT', 'EPERM')) return false;
    throw error;
  }
}

export function pidExists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}
