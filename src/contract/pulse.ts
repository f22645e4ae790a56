import type { Peer } from '../platform/rpc';
import { within } from '../platform/within';
import type { Contract } from './operations/all';

/** A frozen owner keeps its socket open, so silence is the only sign of it. */
const pulseMs = 5000;

/** Closes a connection whose owner has gone silent. The next attempt to connect then says who does not answer. */
export function watchPulse(peer: Peer<Contract>): void {
  const feel = async () => {
    const answered = Promise.allSettled([peer.call('owner.pulse', {})]);
    // Waited for twice, because after this machine sleeps the first timer fires before any answer can.
    if (!(await within(pulseMs, answered)) && !(await within(pulseMs, answered))) peer.close();
  };
  const timer = setInterval(() => void feel(), pulseMs).unref();
  void peer.closed.then(() => clearInterval(timer));
}
