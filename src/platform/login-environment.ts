import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { newId } from './ids';

/** All that launchd gives a program that was started from the Dock. */
const systemFolders = ['/usr/bin', '/bin', '/usr/sbin', '/sbin'];
/** A profile that takes longer is waiting for someone. */
const profileMs = 10_000;

/**
 * `environment`, with what the person's log-in shell adds if its PATH is bare. VS Code asks that shell too, but goes on
 * without it when it is slow. Agents, and the Node that they run on, are never in the system's own folders.
 */
export async function withLoginEnvironment(
  environment: NodeJS.ProcessEnv,
  signal = AbortSignal.timeout(profileMs),
): Promise<NodeJS.ProcessEnv> {
  const { PATH = '', SHELL } = environment;
  if (!SHELL || !PATH.split(':').every((folder) => systemFolders.includes(folder))) return environment;

  // A profile may print anything, so the answer stands between two marks.
  const mark = newId();
  const asking = {
    ELECTRON_RUN_AS_NODE: '1',
    DEVAM_NODE: process.execPath,
    DEVAM_PRINT: `'${mark}' + JSON.stringify(process.env) + '${mark}'`,
  };
  const shell = spawn(SHELL, ['-i', '-l', '-c', 'exec "$DEVAM_NODE" -p "$DEVAM_PRINT"'], {
    env: { ...environment, ...asking },
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  }).on('error', () => undefined);
  // The output may never end, as a program that the profile started can keep it open.
  let json: string | undefined;
  for await (const line of createInterface({ input: shell.stdout, signal })) {
    json = new RegExp(`${mark}(.+)${mark}`).exec(line)?.[1];
    if (json) break;
  }
  shell.stdout.destroy();
  // A profile that hangs is ended with whatever it is waiting for.
  if (!json && shell.pid && shell.exitCode === null && !shell.signalCode) process.kill(-shell.pid, 'SIGKILL');
  if (!json) return environment;
  const added = Object.entries(JSON.parse(json) as NodeJS.ProcessEnv).filter(([name]) => !(name in asking));
  return { ...environment, ...Object.fromEntries(added) };
}
