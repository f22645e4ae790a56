import { spawn } from 'node:child_process';
import path from 'node:path';
import type { Environment } from '../model/agent';
import { newId } from './ids';
import { endProcessTree, treeVariable } from './process-tree';
import { identify } from './process-identity';
import { within } from './within';

/** Version managers can take seconds to load. A profile that takes longer is waiting for something. */
const patienceMs = 5000;

const asked = new Map<string, Promise<string[]>>();

/**
 * Adds the folders that the person's log-in shell has on its PATH, after those already there. An editor started from a
 * dock has a bare PATH. A shell that fails or hangs changes nothing.
 */
export async function withLoginPath(environment: Environment): Promise<Environment> {
  const { SHELL: shell, HOME: home, PATH: own = '' } = environment;
  if (process.platform === 'win32' || !shell) return environment;
  const key = JSON.stringify([shell, home, own]);
  const answer = asked.get(key) ?? askShell(shell, environment);
  asked.set(key, answer);
  const folders = new Set([...own.split(path.delimiter), ...(await answer)].filter(Boolean));
  return { ...environment, PATH: [...folders].join(path.delimiter) };
}

async function askShell(shell: string, environment: Environment): Promise<string[]> {
  const mark = newId();
  // printenv, because fish would print its PATH with spaces. The marks set it apart from a banner.
  const child = spawn(shell, ['-i', '-l', '-c', `echo ${mark}; /usr/bin/printenv PATH; echo ${mark}`], {
    cwd: '/',
    env: { ...environment, [treeVariable]: mark },
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  const identity = child.pid === undefined ? undefined : identify(child.pid);
  const printed = new Promise<string>((resolve) => {
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      output += chunk;
      const [, between, after] = output.split(`${mark}\n`);
      if (between !== undefined && after !== undefined) resolve(between);
    });
    child.on('error', () => resolve('')).on('close', () => resolve(''));
  });
  const answer = await within(patienceMs, printed);
  child.stdout.destroy();
  if (answer === undefined && identity) await endProcessTree({ roots: [identity], mark });
  return (answer ?? '')
    .trim()
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder));
}
