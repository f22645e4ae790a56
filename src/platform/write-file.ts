import fs from 'node:fs';
import path from 'node:path';
import { msg } from '../i18n/phrase';
import { DevamError, hasCode, textOf } from '../model/errors';
import { newId } from './ids';
import { makePrivateDirectory } from './paths';

/** A commit's sync waits for any other sync on the same disk, so a large file is synced a little at a time. */
const pieceBytes = 4 * 1024 * 1024;

/**
 * Has `write` make a draft, and puts that in the place of `file`, so that a reader sees the old file or the new, whole.
 * No library does this for us: given room for 4,096 bytes of 10,000, `write-file-atomic` 7 and `atomically` 2 both
 * install the cut file and report no error.
 */
export async function replaceFile(file: string, write: (draft: string) => Promise<unknown>): Promise<void> {
  const draft = draftOf(file);
  try {
    await write(draft);
    await fs.promises.rename(draft, file);
  } finally {
    await fs.promises.rm(draft, { force: true });
  }
}

export function replaceFileSync(file: string, write: (draft: string) => void, draft = draftOf(file)): void {
  try {
    write(draft);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

const draftOf = (file: string) => path.join(path.dirname(file), `.${newId()}.draft`);

/** Replaces a private file so that it survives a power cut. One process at a time may write a given file. */
export function writeDurably(file: string, contents: string | Uint8Array): void {
  const bytes = typeof contents === 'string' ? Buffer.from(contents) : contents;
  try {
    makePrivateDirectory(path.dirname(file));
    // With one name for the draft, what a kill leaves is gone at the next write.
    replaceFileSync(file, (draft) => writeInPieces(draft, bytes), `${file}.draft`);
    syncDirectory(path.dirname(file));
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

export function cannotWrite(file: string, cause: unknown): DevamError {
  const advice = hasCode(cause, 'ENOSPC', 'EDQUOT', 'EFBIG')
    ? msg`The disk is full. Free some space and try again.`
    : hasCode(cause, 'EACCES', 'EPERM', 'EROFS')
      ? msg`It is read-only. Make it and its folder writable and try again.`
      : textOf(cause);
  return new DevamError('store-write', msg`Nothing was saved to ${file}. ${advice}`, { cause });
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
