import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import pLimit from 'p-limit';
import { msg } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import { makePrivateDirectory } from '../../platform/paths';
import type { Work } from '../core/work';

/** Above the ports that tools choose by default, and below those that systems hand out. */
const ports = { first: 21_000, last: 31_000, perWorktree: 10 };

const inOrder = pLimit(1);

/** What the agent, the checks and the commands of a run's worktree get. A checkout keeps the ports that it always had. */
export async function portVariables(
  work: Work,
  { directory, worktree }: Pick<Run, 'directory' | 'worktree'>,
): Promise<Environment> {
  return worktree ? { DEVAM_PORT: String(await portOf(work, directory)) } : {};
}

/** The first of a worktree's ten ports. A file in Devam's home keeps them its own for as long as the worktree exists. */
export function portOf(work: Work, directory: string): Promise<number> {
  return inOrder(async () => {
    const folder = makePrivateDirectory(path.join(work.options.home.root, 'ports'));
    const holders = new Map(
      fs.readdirSync(folder).map((port) => [Number(port), fs.readFileSync(path.join(folder, port), 'utf8')]),
    );
    for (const [port, holder] of holders) if (holder === directory) return port;

    for (let port = ports.first; port < ports.last; port += ports.perWorktree) {
      if (fs.existsSync(holders.get(port) ?? '')) continue;
      const block = Array.from({ length: ports.perWorktree }, (_, at) => canListenOn(port + at));
      if (!(await Promise.all(block)).every(Boolean)) continue;
      fs.writeFileSync(path.join(folder, String(port)), directory, { mode: 0o600 });
      return port;
    }
    throw new DevamError('conflict', msg`No ports are free for another worktree. Remove some worktrees.`);
  });
}

function canListenOn(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = net.createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
