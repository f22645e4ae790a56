import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { withTimeout } from './clock';
import { newId } from './ids';

/** All that launchd gives a program that was started from the Dock. */
const systemFolders = ['/usr/bin', '/bin', '/usr/sbin', '/sbin'];
/** A profile that takes longer is waiting for someone. */
const profileMs = 10_000;

/**
 * `environment`, with what the person's log-in shell adds if its PATH is bare. VS Code asks that shell too, but goes on
 * without it when it is slow. Agents, and the Node that they run on, are never in the system's own folders.
 */
export async function withLoginEnvironment(environment: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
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
  const printed = await withTimeout(
    profileMs,
    text(shell.stdout).catch(() => ''),
  );
  shell.kill('SIGKILL');
  shell.stdout.destroy();
  const json = new RegExp(`${mark}([^\\n]+)${mark}`).exec(printed ?? '')?.[1];
  if (!json) return environment;
  const added = Object.entries(JSON.parse(json) as NodeJS.ProcessEnv).filter(([name]) => !(name in asking));
  return { ...environment, ...Object.fromEntries(added) };
}
