import type { webOperations } from '../../contract/operations/web';
import type { Table } from '../work';
import { devicesOf } from './devices';
import { makePairing } from './make-pairing';
import { siteOf } from './site';

export const webHandlers: Table<typeof webOperations> = {
  'web.status': (work) => siteOf(work).status(),
  'web.configure': (work, change) => siteOf(work).configure(change),
  'web.pair': makePairing,
  'device.list': (work) => devicesOf(work).list(),
  'device.revoke': (work, { device }) => devicesOf(work).revoke(device),
};
