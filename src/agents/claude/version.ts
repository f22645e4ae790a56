import { execFile } from 'node:child_process';
import { DevamError } from '../../model/errors';
import type { AgentStart } from '../adapter';

/** The first version whose Stop hook names the background work that is still running. */
const minimumVersion = '2.1.145';
/** Claude Code answers at once. A wrapper that does not is left to start in its own time. */
const answerMs = 5000;

/** Refuses a Claude Code that is too old to follow. One that does not say its version is given a try. */
export async function requireVersion({ command, directory, environment }: AgentStart): Promise<void> {
  const printed = await new Promise<string>((resolve) => {
    const options = { cwd: directory, env: environment, timeout: answerMs, windowsHide: true };
    execFile(command.file, [...command.args, '--version'], options, (_, stdout) =>
      resolve(stdout),
    ).stdin?.end();
  });
  const version = /(\d+\.\d+\.\d+)\S* \(Claude Code\)/.exec(printed)?.[1];
  if (version && version.localeCompare(minimumVersion, 'en', { numeric: true }) < 0) {
    throw new DevamError(
      'agent-missing',
      `Claude Code ${version} is too old: Devam needs ${minimumVersion} or later. Run "claude update", then continue.`,
    );
  }
}
