import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../contract/connect';
import type { Devam, InputOf } from '../../contract/devam';
import { hasCode } from '../../model/errors';
import type { Home } from '../../platform/home';

/** Covers a takeover, without holding an agent up for long when the editor is simply closed. */
const patienceMs = 3000;
const retryMs = 200;

/** One request to whoever owns just now. No connection is kept, so an idle server costs the owner nothing. */
export async function askOwner<T>(
  home: Home,
  caller: InputOf<'caller.hello'>,
  request: (devam: Devam) => Promise<T>,
): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      const connection = await connect(home, caller);
      return await request(connection).finally(() => connection.close());
    } catch (error) {
      if (!hasCode(error, 'no-owner', 'unreachable') || Date.now() > deadline) throw error;
      await sleep(retryMs);
    }
  }
}
