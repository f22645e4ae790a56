import { followKeeper } from '../../src/keeper/client/follow-keeper';
import { listKeepers } from '../../src/keeper/folder';

/** Ends every session of a home, with no owner's help. */
export async function stopKeepers(home) {
  const log = { info: () => undefined, warn: () => undefined };
  const stop = ({ id }) => followKeeper({ home, log }, id, { after: 0, onEvents: () => undefined }).stop();
  await Promise.all(listKeepers(home).map(stop));
}
