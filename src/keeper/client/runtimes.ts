import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { isAtLeast } from '../../model/version';
import { findExecutable } from '../../platform/find-executable';
import { makePrivateDirectory, type Home } from '../../platform/paths';
import { replaceFile } from '../../platform/write-file';
import { keeperRecords } from '../folder';

/** The build writes this beside the programs. `name` changes whenever one of the files does. */
const Manifest = z.object({ name: z.string(), files: z.array(z.string()) });

/** A copy that was used this recently may be about to get a keeper that has no record yet. */
const keepUnusedMs = 60 * 60 * 1000;

/** A copy of the keeper's program in Devam's home, since an update of the extension removes `dist`. */
export async function prepareRuntime(home: Home, dist: string): Promise<string> {
  const { name, files } = Manifest.parse(
    JSON.parse(fs.readFileSync(path.join(dist, 'runtime.json'), 'utf8')),
  );
  const runtime = makePrivateDirectory(path.join(home.runtimes, name));
  fs.utimesSync(runtime, new Date(), new Date());
  // What the installation lacks of node-pty is left for the keeper to report.
  const missing = files.filter(
    (file) =>
      isForThisMachine(file) &&
      !fs.existsSync(path.join(runtime, file)) &&
      fs.existsSync(path.join(dist, file)),
  );
  await Promise.all(missing.map((file) => copy(path.join(dist, file), path.join(runtime, file))));
  return runtime;
}

/** Removes the copies that no keeper runs from. */
export async function pruneRuntimes(home: Home): Promise<void> {
  const names = fs.existsSync(home.runtimes) ? await fs.promises.readdir(home.runtimes) : [];
  const used = new Set(keeperRecords(home).map(({ runtime }) => path.basename(runtime)));
  for (const name of names) {
    const runtime = path.join(home.runtimes, name);
    if (used.has(name) || Date.now() - (await fs.promises.stat(runtime)).mtimeMs < keepUnusedMs) continue;
    await fs.promises.rm(runtime, { recursive: true, force: true });
  }
}

let node: Promise<string> | undefined;

/** The Node for a process that outlives the editor. On Windows the editor's updater ends all that run its executable. */
export function lastingNode(): Promise<string> {
  if (process.platform !== 'win32' || !process.versions.electron) return Promise.resolve(process.execPath);
  return (node ??= nodeOnPath(process.env as Record<string, string>).then(
    (found) => found ?? process.execPath,
  ));
}

/** The real executable behind the PATH's `node`, if it is recent enough and can load this machine's node-pty. */
export async function nodeOnPath(environment: Record<string, string>): Promise<string | undefined> {
  try {
    const found = await findExecutable('node', environment);
    if (!found) return undefined;
    const question = [
      ...found.args,
      '-p',
      'JSON.stringify([process.execPath, process.arch, process.versions.node])',
    ];
    const { stdout } = await promisify(execFile)(found.file, question, {
      env: environment,
      timeout: 5000,
      windowsHide: true,
    });
    const [file, arch, version] = z.tuple([z.string(), z.string(), z.string()]).parse(JSON.parse(stdout));
    return arch === process.arch && isAtLeast(version, '20.19') ? file : undefined;
  } catch {
    // The editor's own will do.
    return undefined;
  }
}

function isForThisMachine(file: string): boolean {
  return !file.includes('/prebuilds/') || file.includes(`/prebuilds/${process.platform}-${process.arch}/`);
}

/** Each file appears whole or not at all, so several starters can copy at once, and a damaged copy is mended. */
async function copy(source: string, target: string): Promise<void> {
  makePrivateDirectory(path.dirname(target));
  const contents = await fs.promises.readFile(source);
  // Archives drop the executable bit that node-pty's spawn-helper needs.
  await replaceFile(target, (draft) => fs.promises.writeFile(draft, contents, { mode: 0o700 }));
}
