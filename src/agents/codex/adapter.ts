import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { DevamError, messageOf } from '../../model/errors';
import type { Adapter, AgentStart } from '../adapter';
import { ownArguments } from './command-lines';
import { loopbackEndpoint, socketEndpoint } from './endpoint';
import { plainLink } from './plain-link';
import { relayedLink } from './relayed-link';

/** Printing help takes a tenth of a second, or as long as a virus scanner needs to read a new binary. */
const helpMs = 20_000;

/** Codex through its app-server, or by itself where that cannot be had. docs/codex.md says what each gives. */
export const codexAdapter: Adapter = async (start, host) => {
  const help = await helpOf(start);
  try {
    if (!/--remote\b/.test(help) || !help.includes('app-server')) {
      throw new DevamError('version', 'This Codex has no app-server for its terminal. Update it.');
    }
    // On Windows, Node's local sockets are named pipes and Codex's are not.
    const hasSockets = process.platform !== 'win32' && help.includes('unix://');
    return await relayedLink(start, host, hasSockets ? socketEndpoint : loopbackEndpoint);
  } catch (error) {
    host.log.warn('Codex runs without its app-server.');
    return plainLink(start, host, { because: messageOf(error), hasDaemon: help.includes('--no-daemon') });
  }
};

/** A Codex that cannot even print its help is started all the same, to say why in its own words. */
function helpOf(start: AgentStart): Promise<string> {
  const options = { cwd: start.directory, env: start.environment, timeout: helpMs, windowsHide: true };
  return promisify(execFile)(start.command.file, [...ownArguments(start).launcher, '--help'], options).then(
    ({ stdout }) => stdout,
    () => '',
  );
}
