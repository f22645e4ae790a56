import type { webOperations } from '../../../contract/operations/web';
import type { HandlerTable } from '../../core/work';
import { devicesOf, makePairing } from './devices';
import { siteOf } from './site';

export const webHandlers: HandlerTable<typeof webOperations> = {
  'web.status': (work) => siteOf(work).status(),
  'web.configure': (work, change) => siteOf(work).configure(change),
  'web.pair': makePairing,
  'device.list': (work) => devicesOf(work).list(),
  'device.terminal'(work, { device, allow }) {
    const changed = devicesOf(work).grantTerminal(device, allow);
    work.connections.changed(undefined);
    return changed;
  },
  'device.revoke': (work, { device }) => devicesOf(work).revoke(device),
};
