import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { makePrivateDirectory, type Home } from '../../platform/home';
import { newId } from '../../platform/ids';
import { keeperRecords } from './list-keepers';

/** A copy that was used this recently may be about to get a keeper that has no record yet. */
const keepUnusedMs = 60 * 60 * 1000;

/** A copy of the keeper and the MCP server in Devam's home, named after its contents. An update removes `dist`. */
export async function prepareRuntime(home: Home, dist: string): Promise<string> {
  const files = await programFiles(dist);
  const hash = createHash('sha256');
  for (const program of files.filter((file) => path.dirname(file) === '.'))
    hash.update(await fs.readFile(path.join(dist, program)));
  for (const file of files) hash.update(`${file} ${(await fs.stat(path.join(dist, file))).size}\n`);
  const runtime = path.join(makePrivateDirectory(home.runtimes), hash.digest('hex').slice(0, 16));

  const whole = () => files.every((file) => existsSync(path.join(runtime, file)));
  if (!whole()) await copy(files, dist, runtime);
  await fs.utimes(runtime, new Date(), new Date());
  return runtime;
}

/** Removes the copies that no keeper runs from. */
export async function pruneRuntimes(home: Home): Promise<void> {
  const used = new Set(keeperRecords(home).map(({ runtime }) => path.basename(runtime)));
  for (const name of await fs.readdir(home.runtimes)) {
    const runtime = path.join(home.runtimes, name);
    if (used.has(name) || Date.now() - (await fs.stat(runtime)).mtimeMs < keepUnusedMs) continue;
    await fs.rm(runtime, { recursive: true, force: true });
  }
}

/** What is missing of node-pty is left for the keeper to report, and an agent can work without the MCP server. */
async function programFiles(dist: string): Promise<string[]> {
  const parts = ['package.json', 'lib', `prebuilds/${process.platform}-${process.arch}`];
  const found = await Promise.all(parts.map((part) => filesUnder(dist, path.join('node-pty', part))));
  return ['keeper.js', ...(await filesUnder(dist, 'mcp.js')), ...found.flat().sort()];
}

async function filesUnder(dist: string, part: string): Promise<string[]> {
  const at = path.join(dist, part);
  if (!existsSync(at)) return [];
  if (!(await fs.stat(at)).isDirectory()) return [part];
  const names = await fs.readdir(at);
  return (await Promise.all(names.map((name) => filesUnder(dist, path.join(part, name))))).flat();
}

/** Each file appears whole or not at all, so several starters can copy at once, and a damaged copy is mended. */
async function copy(files: string[], dist: string, runtime: string): Promise<void> {
  for (const file of files) {
    const target = path.join(runtime, file);
    if (existsSync(target)) continue;
    const partial = path.join(makePrivateDirectory(path.dirname(target)), newId());
    // Archives drop the executable bit that node-pty's spawn-helper needs.
    await fs.writeFile(partial, await fs.readFile(path.join(dist, file)), { mode: 0o700 });
    await fs.rename(partial, target);
  }
}
