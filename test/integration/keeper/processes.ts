import fs from 'node:fs';
import path from 'node:path';
import { identify } from '../../../src/platform/processes';
import { keep, plainEnvironment } from '../../support/keeper';
import { repository } from '../../support/scratch';
import { until } from '../../support/until';

/** A keeper whose agent is this shell script, run in a repository of its own. */
export async function script(text, options = {}) {
  const directory = options.directory ?? repository();
  const command = { file: '/bin/bash', args: ['-c', text] };
  const session = await keep({
    agent: 'shell',
    command,
    directory,
    environment: plainEnvironment(),
    ...options,
  });
  /** The process whose pid the script wrote to this file. */
  const processIn = (name) =>
    until(() => identify(Number(fs.readFileSync(path.join(directory, name), 'utf8'))));
  return Object.assign(session, { directory, processIn });
}

/** A figure of a process's memory, in megabytes: `VmRSS` now, or `VmHWM` at its highest. */
export function megabytes(pid, figure) {
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`${figure}:\\s*(\\d+)`).exec(status)[1]) / 1024;
}
