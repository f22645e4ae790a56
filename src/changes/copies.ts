import fs from 'node:fs';
import path from 'node:path';
import type { FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import { Contents } from './contents';
import { Lease } from './lease';

/**
 * One keeper's copies of files. Those of files that git does not track may be secrets, and are needed only in case the
 * agent changes them. They wait in a folder of their own, and reach the project's contents only if a diff needs them.
 */
export class Copies {
  readonly lease: Lease;
  private readonly forTurn: Contents;
  /** Large files are too slow to copy for each turn. */
  private readonly forSession: Contents;

  constructor(private readonly contents: Contents) {
    this.lease = new Lease(contents.directory);
    [this.forTurn, this.forSession] = storesIn(this.lease.temporary);
  }

  put(hash: string, bytes: Buffer, temporary: boolean): void {
    this.lease.add([hash]);
    const apart = lastsOneTurn(bytes.length) ? this.forTurn : this.forSession;
    (temporary ? apart : this.contents).put(hash, bytes);
  }

  /** Makes a version's bytes last. If they were removed from under us, it becomes unreadable and the rest of the diff stands. */
  async keep(version: FileVersion): Promise<FileVersion> {
    const { mode, size, hash } = version;
    if (!hash) return version;
    this.lease.add([hash]);
    if (this.contents.has(hash)) return version;
    const bytes = await this.read(hash);
    if (!bytes) return { mode, size, skipped: 'unreadable' };
    this.contents.put(hash, bytes);
    return version;
  }

  async read(hash: string): Promise<Buffer | undefined> {
    const holder = (stores: Contents[]) => stores.find((store) => store.has(hash));
    // A lost keeper's copies are in its own folder.
    const all = path.dirname(this.lease.temporary);
    const others = () =>
      (fs.existsSync(all) ? fs.readdirSync(all) : []).flatMap((id) => storesIn(path.join(all, id)));
    return (holder([this.contents, this.forTurn, this.forSession]) ?? holder(others()))?.read(hash);
  }

  endTurn(): Promise<void> {
    return fs.promises.rm(this.forTurn.directory, { recursive: true, force: true });
  }

  close(): void {
    fs.rmSync(this.lease.temporary, { recursive: true, force: true });
    this.lease.release();
  }
}

export const lastsOneTurn = (size: number) => size <= limits.textBytes;

const storesIn = (folder: string): [Contents, Contents] => [
  new Contents(path.join(folder, 'turn')),
  new Contents(path.join(folder, 'session')),
];
