import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { DevamError } from '../../model/errors';
import type { AgentStart } from '../adapter';
import { ownArguments } from './command-lines';

/** The oldest release whose app-server Devam has been tested against. */
const minimumVersion = '0.177.0';
/** What a Codex built from source calls itself. */
const unreleased = '0.0.0';
/** Printing a version takes a tenth of a second, or as long as a virus scanner needs to read a new binary. */
const timeoutMs = 20_000;

/** Throws if Codex is too old. One that prints no version is started all the same, to say why in its own words. */
export async function checkVersion(start: AgentStart): Promise<void> {
  const args = [...ownArguments(start).launcher, '--version'];
  const options = { cwd: start.directory, env: start.environment, timeout: timeoutMs, windowsHide: true };
  const version = await promisify(execFile)(start.command.file, args, options).then(
    ({ stdout }) => /^(?:codex\S* )?(\d+\.\d+\.\d+)/m.exec(stdout)?.[1],
    () => undefined,
  );
  if (!version || version === unreleased) return;
  if (version.localeCompare(minimumVersion, 'en', { numeric: true }) >= 0) return;
  throw new DevamError(
    'version',
    `Devam needs Codex ${minimumVersion} or later, and this is ${version}. Update it ("npm install -g @openai/codex"), then continue the task.`,
  );
}
