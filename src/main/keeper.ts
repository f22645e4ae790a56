import { json } from 'node:stream/consumers';
import v8 from 'node:v8';
import { builtInAgents } from '../agents/registry';
import { KeeperRequest, type KeeperReply } from '../keeper/operations';
import { runKeeper, type RunningKeeper } from '../keeper/run-keeper';

import { messageOf, parse } from '../model/errors';
import type { Log } from '../platform/log';

/** Standard error is the log file in the keeper's folder. */
const log: Log = { info: (line) => console.error(line), warn: (line) => console.error(line) };

/** A keeper as a process of its own: its request comes on standard input, and its reply goes to standard output. */
async function runDetached(): Promise<never> {
  // The starter may be gone before the reply, and the session goes on without it.
  process.stdout.on('error', () => undefined);
  const reply = (message: KeeperReply) =>
    new Promise((resolve) => process.stdout.write(`${JSON.stringify(message)}\n`, resolve));

  let keeper: RunningKeeper;
  try {
    // The request may be a long time coming.
    await builtInAgents.find(({ traits }) => traits.id === process.argv[2])?.adapter();
    keeper = await runKeeper(parse(KeeperRequest, await json(process.stdin), 'The launch'), log);
  } catch (error) {
    await reply({ failure: messageOf(error) });
    process.exit(1);
  }

  // A fault of ours is no reason to take the agent down in the middle of its work.
  process.on('uncaughtException', (error) => log.warn(error.stack ?? error.message));
  for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) {
    process.on(signal, () => keeper.end({ reason: 'lost', detail: `Its keeper was ended by ${signal}.` }));
  }
  await reply({});
  optimiseWhenBusy();
  await keeper.closed.catch((error: unknown) => log.warn(messageOf(error)));
  process.exit(0);
}

/** Most keepers never have enough work to repay the optimising compiler. A flood of output or a huge repository does. */
function optimiseWhenBusy(): void {
  const everyMs = 1000;
  let before = process.cpuUsage().user;
  const timer = setInterval(() => {
    const { user } = process.cpuUsage();
    const share = (user - before) / 1000 / everyMs;
    before = user;
    if (share < 0.4) return;
    clearInterval(timer);
    v8.setFlagsFromString('--opt');
  }, everyMs);
}

void runDetached();
