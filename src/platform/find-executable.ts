import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { msg } from '../i18n/phrase';
import type { Environment } from '../model/agent';
import { DevamError } from '../model/errors';

interface Executable {
  file: string;
  args: string[];
}

/**
 * Finds a program by name or by full path, in a form that starts without a shell. Relative folders are never searched:
 * a repository must not be able to supply the program.
 */
export async function findExecutable(
  name: string,
  environment: Environment,
  platform = process.platform,
): Promise<Executable | undefined> {
  const wanted = name.replace(/^~(?=[/\\])/, () => environment.HOME ?? os.homedir());
  const folders = (environment[pathKey(environment)] ?? '').split(path.delimiter);
  const places = (/[/\\]/.test(wanted) ? [wanted] : folders.map((at) => path.join(at, wanted))).filter(
    (place) => path.isAbsolute(place),
  );
  if (platform === 'win32') return findOnWindows(places, environment);
  for (const place of places) {
    if (await which(place, { nothrow: true })) return { file: place, args: [] };
  }
  return undefined;
}

/** Windows spells it `Path`, and a plain object does not ignore case as `process.env` does. */
function pathKey(environment: Environment): string {
  return 'PATH' in environment
    ? 'PATH'
    : (Object.keys(environment).find((key) => /^path$/i.test(key)) ?? 'PATH');
}

async function findOnWindows(places: string[], environment: Environment): Promise<Executable | undefined> {
  for (const place of places.map((name) => name.replace(/\.(exe|cmd|bat|ps1)$/i, ''))) {
    if (await exists(`${place}.exe`)) return { file: `${place}.exe`, args: [] };
    for (const script of [`${place}.cmd`, `${place}.bat`]) {
      if (await exists(script)) return targetOfShim(script, environment);
    }
  }
  return undefined;
}

/** cmd.exe would read `%`, `&` and newlines in an argument as its own, so an npm shim's target is started directly. */
async function targetOfShim(shim: string, environment: Environment): Promise<Executable> {
  const folder = path.dirname(shim);
  const relative = /"%~?dp0%?\\([^"]+)"\s+%\*/.exec(await fs.readFile(shim, 'utf8'))?.[1];
  if (relative) {
    const target = path.join(folder, ...relative.split('\\'));
    if (/\.exe$/i.test(target)) return { file: target, args: [] };
    const search = { PATH: [folder, environment[pathKey(environment)]].join(path.delimiter) };
    for (const node of search.PATH.split(path.delimiter).map((at) => path.join(at, 'node.exe'))) {
      if (path.isAbsolute(node) && (await exists(node))) return { file: node, args: [target] };
    }
  }
  throw new DevamError(
    'agent-missing',
    msg`${shim} can only be run by cmd.exe, which would alter your prompts.`,
  );
}

function exists(file: string): Promise<boolean> {
  // lstat, because the Store's aliases for programs cannot be followed.
  return fs.lstat(file).then(
    (stat) => !stat.isDirectory(),
    () => false,
  );
}
