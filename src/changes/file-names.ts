import { isUtf8 } from 'node:buffer';

/**
 * File names are bytes on Linux. A byte that is not part of valid UTF-8 becomes a lone surrogate
 * (U+DC80 to U+DCFF), which no real name holds and which survives JSON.
 */
export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let name = '';
  for (let at = 0; at < bytes.length;) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(at, at + count)));
    name += length
      ? bytes.toString('utf8', at, at + length)
      : String.fromCharCode(0xdc00 + bytes.readUInt8(at));
    at += length ?? 1;
  }
  return name;
}

const rawByte = /([\udc80-\udcff])/u;

export function encodeName(name: string): Buffer {
  const parts = name.split(rawByte);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))),
  );
}

/** What to hand `fs` for `name` under `directory`. */
export function onDisk(directory: string, name: string): string | Buffer {
  const file = `${directory}/${name}`;
  return rawByte.test(name) ? encodeName(file) : file;
}

/**
 * The records of git's `-z` output. Each is decoded alone, so that none keeps the whole output in memory.
 * The first `skip` bytes of each are left off.
 */
export function* splitRecords(output: Buffer, skip = 0): Generator<string> {
  const valid = isUtf8(output);
  for (let at = 0, end; (end = output.indexOf(0, at)) >= 0; at = end + 1) {
    yield valid ? output.toString('utf8', at + skip, end) : decodeName(output.subarray(at + skip, end));
  }
}

export function joinRecords(records: string[]): Buffer {
  return encodeName(records.map((record) => `${record}\0`).join(''));
}

/** Whether a name stays in its directory, and out of git's own folder. */
export function staysInside(name: string): boolean {
  if (name.includes('\0') || (process.platform === 'win32' && /[\\:]|(^|\/)git~\d/i.test(name))) return false;
  return name.split('/').every((part) => !/^(\.{0,2}|\.git[. ]*)$/i.test(part));
}

/** The folders above `name`, nearest first. */
export function foldersAbove(name: string): string[] {
  const parent = parentOf(name);
  return parent ? [parent, ...foldersAbove(parent)] : [];
}

/** The folder that holds `name`: empty at the top. */
export function parentOf(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf('/')));
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}
