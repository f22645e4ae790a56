import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { msg } from '../i18n/phrase';
import { DevamError, hasCode } from '../model/errors';
import { ContentHash, type FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import { makePrivateDirectory } from '../platform/paths';
import { rename, replaceFileSync } from '../platform/write-file';
import { leasedHashes, removeAbandonedCopies } from './lease';

/** A file that is still being written is never this old. */
const abandonedMs = 60 * 60 * 1000;

/** Contents are spread over folders named by the first two digits of their hashes. */
const shard = /^[0-9a-f]{2}$/;

/**
 * A large file is stored in parts of this size, each a content of its own, and a list of them beside its hash. So a log
 * that grows in every turn takes space only for what was added.
 */
const partBytes = 1024 * 1024;
const listSuffix = '-parts';

/** A project's file contents, by hash. Any number of processes may use one directory at once. */
export class Contents {
  /** A git directory of our own, for commands that would otherwise write to the person's. */
  readonly scratch: string;
  /** Copies of git's index. They only make checkpoints quicker, so any sweep removes them. */
  readonly indexes: string;
  /** The logs of `ClaimLog`. */
  readonly claims: string;
  /** What this process has saved with `write`, and may be about to record. Sweeps spare it. */
  readonly written = new Set<string>();
  private recordings = 0;

  constructor(readonly directory: string) {
    this.scratch = path.join(directory, 'git');
    this.indexes = path.join(directory, 'indexes');
    this.claims = path.join(directory, 'claims');
  }

  async read(hash: string): Promise<Buffer> {
    const file = this.fileOf(hash);
    const bytes = (await readStored(file)) ?? (await this.readParts(file));
    if (bytes && hashOf(bytes) === hash) return bytes;
    const text = bytes
      ? msg`The saved copy of this file is damaged (${file}), so it cannot be shown or restored.`
      : msg`The saved copy of this file is gone (${file}), so it cannot be shown or restored.`;
    throw new DevamError('not-found', text);
  }

  /** Resolves to the hash once the bytes are on the disk. */
  async write(bytes: Buffer): Promise<string> {
    const hash = hashOf(bytes);
    this.written.add(hash);
    for (const file of this.put(hash, bytes)) {
      const handle = await fs.promises.open(file, 'r+');
      await handle.sync().finally(() => handle.close());
    }
    return hash;
  }

  /** Runs an action that writes contents and then records them. */
  async whileRecording<T>(action: () => Promise<T>): Promise<T> {
    this.recordings++;
    return action().finally(() => this.recordings--);
  }

  get isRecording(): boolean {
    return this.recordings > 0;
  }

  /** For thousands of files in a row: atomic, but the system flushes them in its own time. Returns where they are. */
  put(hash: string, bytes: Buffer): string[] {
    if (bytes.length <= limits.textBytes) return [store(this.fileOf(hash), bytes)];
    const parts = Array.from({ length: Math.ceil(bytes.length / partBytes) }, (_, at) => {
      const part = bytes.subarray(at * partBytes, (at + 1) * partBytes);
      return { part, hash: hashOf(part) };
    });
    // The list goes first: it is what keeps a sweep from taking the parts.
    const list = store(
      this.fileOf(hash) + listSuffix,
      Buffer.from(parts.map((each) => each.hash).join('\n')),
    );
    return [list, ...parts.map((each) => store(this.fileOf(each.hash), each.part))];
  }

  has(hash: string): boolean {
    return fs.existsSync(this.fileOf(hash)) || fs.existsSync(this.fileOf(hash) + listSuffix);
  }

  /** Everything stored: far quicker than asking `has` for each of a large project's files. */
  async hashes(): Promise<Set<string>> {
    const hashes = new Set<string>();
    for await (const { names } of this.folders(shard)) for (const name of names) hashes.add(hashIn(name));
    return hashes;
  }

  /** Bytes stored, with the checkpoint caches. */
  async size(): Promise<number> {
    let total = 0;
    for await (const file of this.files(/^/)) total += statOf(file)?.size ?? 0;
    return total;
  }

  /**
   * Frees all that is not `recorded`, `written`, or leased by a keeper or a cache. Resolves to the bytes freed. The leases
   * are read first, because a keeper's lease ends only after its changes are recorded.
   */
  async sweep(recorded: () => ReadonlySet<string>): Promise<number> {
    removeAbandonedCopies(this.directory);
    const inUse = async () => {
      const spared = new Set(await leasedHashes(this.directory));
      const inRecord = recorded();
      const isUsed = (hash: string) => inRecord.has(hash) || spared.has(hash) || this.written.has(hash);
      for (const hash of await this.large())
        if (isUsed(hash)) for (const part of await partsOf(this.fileOf(hash))) spared.add(part);
      return isUsed;
    };
    let isUsed = await inUse();
    const needed = (file: string) => isUsed(hashIn(path.basename(file)));
    const aside = new Set<string>();
    let freed = 0;
    for await (const copy of this.files(/^indexes$/)) freed += await remove(copy);

    for await (const found of this.files(shard)) {
      const suffix = path.extname(found);
      if (suffix === '.swept') aside.add(found.slice(0, -suffix.length));
      else if (suffix)
        freed += Date.now() - (statOf(found)?.mtimeMs ?? 0) > abandonedMs ? await remove(found) : 0;
      else if (!needed(found)) aside.add(await move(found, `${found}.swept`));
    }
    // A keeper leases a hash before it looks for the file. So either it finds none and writes it again, or its lease is seen here.
    isUsed = await inUse();
    for (const file of aside) {
      if (needed(file)) await move(`${file}.swept`, file);
      else freed += await remove(`${file}.swept`);
    }
    return freed;
  }

  private async large(): Promise<string[]> {
    const hashes = [];
    for await (const { names } of this.folders(shard))
      for (const name of names) if (name.includes(listSuffix)) hashes.push(hashIn(path.parse(name).name));
    return hashes;
  }

  private async readParts(file: string): Promise<Buffer | undefined> {
    const parts = [];
    for (const hash of await partsOf(file)) parts.push((await readStored(this.fileOf(hash))) ?? Buffer.of());
    return parts.length > 0 ? Buffer.concat(parts) : undefined;
  }

  private fileOf(hash: string): string {
    if (!ContentHash.safeParse(hash).success)
      throw new DevamError('bad-input', msg`That is not a content hash.`);
    return path.join(this.directory, hash.slice(0, 2), hash);
  }

  private async *files(pattern: RegExp): AsyncGenerator<string> {
    for await (const { folder, names } of this.folders(pattern))
      yield* names.map((name) => path.join(folder, name));
  }

  private async *folders(pattern: RegExp): AsyncGenerator<{ folder: string; names: string[] }> {
    if (!fs.existsSync(this.directory)) return;
    for (const child of await fs.promises.readdir(this.directory, { withFileTypes: true })) {
      if (!child.isDirectory() || !pattern.test(child.name)) continue;
      const folder = path.join(this.directory, child.name);
      const found = await fs.promises.readdir(folder, { withFileTypes: true });
      yield { folder, names: found.filter((file) => file.isFile()).map(({ name }) => name) };
    }
  }
}

/** The id that git gives these bytes, so that a file can be compared with a commit without reading either. */
export function hashOf(bytes: Buffer): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** One side of a change. A side that is absent or was skipped is empty. */
export async function bytesOf(version: FileVersion | undefined, contents: Contents): Promise<Buffer> {
  return version?.hash ? contents.read(version.hash) : Buffer.alloc(0);
}

export async function saveVersion(
  mode: FileVersion['mode'],
  bytes: Buffer,
  contents: Contents,
): Promise<FileVersion> {
  return { mode, size: bytes.length, hash: await contents.write(bytes) };
}

const hashIn = (name: string) => name.replace(listSuffix, '');

async function partsOf(file: string): Promise<string[]> {
  return (await readStored(file + listSuffix))?.toString().split('\n') ?? [];
}

function store(file: string, bytes: Buffer): string {
  if (statOf(file)?.size === bytes.length) return file;
  if (!fs.existsSync(path.dirname(file))) makePrivateDirectory(path.dirname(file));
  replaceFileSync(file, (draft) => fs.writeFileSync(draft, bytes, { mode: 0o600 }));
  return file;
}

/** A sweep sets a file aside for a moment, and may put it back. */
async function readStored(file: string): Promise<Buffer | undefined> {
  return (await readIfThere(file)) ?? (await readIfThere(`${file}.swept`)) ?? (await readIfThere(file));
}

const statOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false });

function unlessMissing(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error;
}

function readIfThere(file: string): Promise<Buffer | undefined> {
  return fs.promises.readFile(file).catch(unlessMissing);
}

async function move(from: string, to: string): Promise<string> {
  await rename(from, to).catch(unlessMissing);
  return from;
}

async function remove(file: string): Promise<number> {
  const size = statOf(file)?.size ?? 0;
  await fs.promises.rm(file, { force: true });
  return size;
}
