import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import vm from 'node:vm';
import { crc32 } from 'node:zlib';

/** By then a program has compiled the functions that its start needs. */
const startedMs = 3000;
const checksumBytes = 4;

/**
 * Runs a bundle as the body of `host`, with the bytecode that V8 made of it on an earlier start. Node does this by
 * itself only from version 22. `bundle` is named after its contents, because V8 compares only the source's length.
 */
export function runWithCodeCache(bundle: string, host: NodeJS.Module, require: NodeJS.Require): void {
  const cacheFile = `${bundle}.${v8.cachedDataVersionTag()}.cache`;
  // The build writes only ASCII, which is read fastest as Latin-1.
  const source = fs.readFileSync(bundle, 'latin1');
  const script = new vm.Script(source, { filename: bundle, cachedData: readCache(cacheFile) });
  if (script.cachedDataRejected !== false) {
    const save = () => {
      clearTimeout(timer);
      process.off('exit', save);
      writeCache(cacheFile, script);
    };
    const timer = setTimeout(save, startedMs).unref();
    process.on('exit', save);
  }
  const body = script.runInThisContext() as (...moduleScope: unknown[]) => void;
  body(host.exports, require, host, host.filename, path.dirname(host.filename));
}

/** V8 would crash on a damaged cache, so each begins with its checksum. */
function readCache(file: string): Buffer | undefined {
  try {
    const stored = fs.readFileSync(file);
    const data = stored.subarray(checksumBytes);
    return stored.readUInt32BE() === crc32(data) ? data : undefined;
  } catch {
    // There is none yet.
    return undefined;
  }
}

function writeCache(file: string, script: vm.Script): void {
  try {
    fs.accessSync(path.dirname(file), fs.constants.W_OK);
    const data = script.createCachedData();
    const checksum = Buffer.alloc(checksumBytes);
    checksum.writeUInt32BE(crc32(data));
    fs.writeFileSync(file, Buffer.concat([checksum, data]));
  } catch {
    // An installation that is read-only starts a little slower.
  }
}
