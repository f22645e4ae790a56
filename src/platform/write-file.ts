import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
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
    await rename(draft, file);
  } finally {
    await fs.promises.rm(draft, { force: true });
  }
}

export function replaceFileSync(file: string, write: (draft: string) => void, draft = draftOf(file)): void {
  try {
    write(draft);
    renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/**
 * Windows refuses to rename a file that is open elsewhere, and a virus scanner or an indexer opens each new file for a
 * moment. These are the pauses between tries, in milliseconds.
 */
const pausesWhileOpen = process.platform === 'win32' ? [5, 10, 25, 60, 150, 250, 500] : [];
const isOpenElsewhere = (error: unknown) => hasCode(error, 'EPERM', 'EACCES', 'EBUSY');

export async function rename(from: string, to: string): Promise<void> {
  for (const pause of pausesWhileOpen) {
    try {
      await fs.promises.rename(from, to);
      return;
    } catch (error) {
      if (!isOpenElsewhere(error)) throw error;
      await sleep(pause);
    }
  }
  await fs.promises.rename(from, to);
}

export function renameSync(from: fs.PathLike, to: fs.PathLike): void {
  for (const pause of pausesWhileOpen) {
    try {
      fs.renameSync(from, to);
      return;
    } catch (error) {
      if (!isOpenElsewhere(error)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  fs.renameSync(from, to);
}

const draftOf = (file: string) => path.join(path.dirname(file), `.${newId()}.draft`);

/**
 * Node's sync on macOS flushes the whole drive, which takes tens of milliseconds. There a draft is written through to
 * the drive instead, and the flush follows on the thread pool.
 */
const syncIsSlow = process.platform === 'darwin';

/**
 * Replaces a private file so that it survives a power cut. One process at a time may write a given file. Each piece of
 * an iterable is written before the next is asked for.
 */
export function writeDurably(file: string, contents: string | Uint8Array | Iterable<Uint8Array>): void {
  const bytes = typeof contents === 'string' ? Buffer.from(contents) : contents;
  const directory = path.dirname(file);
  try {
    makePrivateDirectory(directory);
    // With one name for the draft, what a kill leaves is gone at the next write.
    replaceFileSync(
      file,
      (draft) => writeInPieces(draft, bytes instanceof Uint8Array ? [bytes] : bytes),
      `${file}.draft`,
    );
    if (syncIsSlow) syncDirectory(directory).catch(() => undefined);
    else syncDirectorySync(directory);
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

export function cannotWrite(file: string, cause: unknown): DevamError {
  const advice = hasCode(cause, 'ENOSPC', 'EDQUOT', 'EFBIG')
    ? msg`The disk is full. Free some space and try again.`
    : process.platform === 'win32' && isOpenElsewhere(cause)
      ? msg`It is read-only, or open in another program. Close it there, or make it writable, and try again.`
      : hasCode(cause, 'EACCES', 'EPERM', 'EROFS')
        ? msg`It is read-only. Make it and its folder writable and try again.`
        : textOf(cause);
  return new DevamError('store-write', msg`Nothing was saved to ${file}. ${advice}`, { cause });
}

function writeInPieces(file: string, pieces: Iterable<Uint8Array>): void {
  const { O_CREAT, O_DSYNC, O_TRUNC, O_WRONLY } = fs.constants;
  const descriptor = fs.openSync(file, O_WRONLY | O_CREAT | O_TRUNC | (syncIsSlow ? O_DSYNC : 0), 0o600);
  try {
    for (const bytes of pieces) {
      for (let done = 0; done < bytes.length;) {
        done += fs.writeSync(descriptor, bytes, done, Math.min(pieceBytes, bytes.length - done));
        if (!syncIsSlow) fs.fdatasyncSync(descriptor);
      }
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Makes the names in a folder survive a power cut. Windows has no such call, and needs none. */
export async function syncDirectory(directory: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await fs.promises.open(directory, 'r');
  await handle
    .sync()
    .catch(unlessUnsupported)
    .finally(() => handle.close());
}

function syncDirectorySync(directory: string): void {
  if (process.platform === 'win32') return;
  const descriptor = fs.openSync(directory, 'r');
  try {
    fs.fsyncSync(descriptor);
  } catch (error) {
    unlessUnsupported(error);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Some network and shared-folder file systems cannot sync a folder. */
function unlessUnsupported(error: unknown): void {
  if (!hasCode(error, 'EINVAL', 'ENOTSUP')) throw error;
}
