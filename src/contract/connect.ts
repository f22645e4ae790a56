import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { msg } from '../i18n/phrase';
import { DevamError, hasCode, parse } from '../model/errors';
import { withTimeout } from '../platform/clock';
import { Listeners } from '../platform/listeners';
import { currentHolder, isElsewhere } from '../platform/lock';
import type { Home } from '../platform/paths';
import { createRpcPeer, type Peer } from '../platform/rpc';
import { connectToSocket } from '../platform/sockets';
import type { Devam, InputOf, OutputOf } from './devam';
import { clientOperations, OwnerEvent } from './events';
import type { Contract } from './operations/all';

/** The route of the owner's socket. Its number changes only when an older client could be misread. */
export const contractRoute = 'contract/1';

/** One connection to one owner. It ends when that owner does. */
export interface Connection extends Devam {
  owner: OutputOf<'caller.hello'>;
  closed: Promise<void>;
  close(): void;
}

/** An owner stops answering a moment before it lets go of the lock, while it closes its stores. */
const handOverMs = 4000;

/** Building the contract's schemas is a third of a command's start, so it is done while the owner works on the first call. */
export async function connect(home: Home, caller: InputOf<'caller.hello'>): Promise<Connection> {
  const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const connection = await connectUnchecked(home, { timeZone, ...caller });
  return {
    ...connection,
    async call(name, input) {
      const [answer, { operations }] = await Promise.all([
        connection.call(name, input),
        import('./operations/all'),
      ]);
      return parse<unknown>(operations[name].output, answer, msg`The answer to "${name}"`) as OutputOf<
        typeof name
      >;
    },
  };
}

/** For a caller that must be quick or small. It loads neither the contract nor time zones, and takes answers as they come. */
export async function connectUnchecked(home: Home, caller: InputOf<'caller.hello'>): Promise<Connection> {
  const deadline = Date.now() + handOverMs;
  for (;;) {
    try {
      return await connectOnce(home, caller);
    } catch (error) {
      if (!hasCode(error, 'unreachable') || Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

const anyAnswer = { output: z.unknown() };
const anyOperation = new Proxy({} as Contract, { get: () => anyAnswer });

async function connectOnce(home: Home, caller: InputOf<'caller.hello'>): Promise<Connection> {
  const holder = currentHolder(home);
  if (!holder) {
    const text = msg`Devam is not running. Open the Devam view in a trusted VS Code window, or run \`devam serve\`.`;
    throw new DevamError('no-owner', text);
  }
  if (isElsewhere(holder)) {
    const text = msg`Another machine or container, ${holder.host}, holds Devam's stores. If Devam no longer runs there, its claim lapses within 20 seconds.`;
    throw new DevamError('unreachable', text);
  }
  const socket = await connectToSocket(holder.address, contractRoute).catch((cause: unknown) => {
    const owner = msg`${holder.kind === 'serve' ? '`devam serve`' : msg`A VS Code window`} (process ${holder.process.pid})`;
    const [code, text] = hasCode(cause, 'version')
      ? (['version', msg`${owner} runs another version of Devam. Restart it, and this one.`] as const)
      : ([
          'unreachable',
          msg`${owner} holds Devam's stores and does not answer. Wake it or end it.`,
        ] as const);
    throw new DevamError(code, text, { cause });
  });

  const listeners = new Listeners<OwnerEvent>();
  const event = (sent: unknown) => {
    const known = OwnerEvent.safeParse(sent);
    if (known.success) listeners.emit(known.data);
  };
  const peer = createRpcPeer(socket, { ours: clientOperations, handlers: { event }, theirs: anyOperation });
  closeWhenSilent(peer);
  return { ...peer, owner: await peer.call('caller.hello', caller), onEvent: listeners.add };
}

/** A frozen owner keeps its socket open, so silence is the only sign of it. */
const pulseMs = 5000;

/** Closes a connection whose owner has gone silent. The next attempt to connect then says who does not answer. */
function closeWhenSilent(peer: Peer<Contract>): void {
  const ping = async () => {
    const answered = Promise.allSettled([peer.call('owner.pulse', {})]);
    // Waited for twice, because after this machine sleeps the first timer fires before any answer can.
    if (!(await withTimeout(pulseMs, answered)) && !(await withTimeout(pulseMs, answered))) peer.close();
  };
  const timer = setInterval(() => void ping(), pulseMs).unref();
  void peer.closed.then(() => clearInterval(timer));
}
