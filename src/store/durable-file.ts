import fs from 'node:fs';
import path from 'node:path';
import { DevamError, hasCode, messageOf } from '../model/errors';
import { makePrivateDirectory } from '../platform/home';

/** A commit's sync waits for any other sync on the same disk, so a large file is synced a little at a time. */
const pieceBytes = 4 * 1024 * 1024;

/**
 * Replaces a private file so that a crash or a power cut leaves the old contents or the new, whole. One process
 * at a time may write a given file. (`write-file-atomic` neither syncs the folder nor notices a short write.)
 */
export function writeDurably(file: string, contents: string | Uint8Array): void {
  const draft = `${file}.draft`;
  try {
    makePrivateDirectory(path.dirname(file));
    try {
      writeInPieces(draft, typeof contents === 'string' ? Buffer.from(contents) : contents);
      fs.renameSync(draft, file);
    } finally {
      fs.rmSync(draft, { force: true });
    }
    syncDirectory(path.dirname(file));
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

export function cannotWrite(file: string, cause: unknown): DevamError {
  const advice = hasCode(cause, 'ENOSPC', 'EDQUOT', 'EFBIG')
    ? 'The disk is full. Free some space and try again.'
    : hasCode(cause, 'EACCES', 'EPERM', 'EROFS')
      ? 'It is read-only. Make it and its folder writable and try again.'
      : messageOf(cause);
  return new DevamError('store-write', `Nothing was saved to ${file}. ${advice}`, { cause });
}

function writeInPieces(file: string, bytes: Uint8Array): void {
  const descriptor = fs.openSync(file, 'w', 0o600);
  try {
    let done = 0;
    do {
      done += fs.writeSync(descriptor, bytes, done, Math.min(pieceBytes, bytes.length - done));
      fs.fdatasyncSync(descriptor);
    } while (done < bytes.length);
  } finally {
    fs.closeSync(descriptor);
  }
}

function syncDirectory(directory: string): void {
  if (process.platform === 'win32') return;
  const descriptor = fs.openSync(directory, 'r');
  try {
    fs.fsyncSync(descriptor);
  } catch (error) {
    // Some network and shared-folder file systems cannot sync a folder.
    if (!hasCode(error, 'EINVAL', 'ENOTSUP')) throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}
