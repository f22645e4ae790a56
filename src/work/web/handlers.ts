import type { OperationName } from '../../contract/devam';
import type { webOperations } from '../../contract/operations/web';
import { DevamError } from '../../model/errors';
import { isRemote } from '../callers/remote';
import type { Operation, Table } from '../work';
import { devicesOf } from './devices';
import { makePairing } from './make-pairing';
import { siteOf } from './site';

export const webHandlers: Table<typeof webOperations> = {
  'web.status': atTheDesk<'web.status'>((work) => siteOf(work).status()),
  'web.configure': atTheDesk<'web.configure'>((work, change) => siteOf(work).configure(change)),
  'web.pair': atTheDesk<'web.pair'>(makePairing),
  'device.list': atTheDesk<'device.list'>((work) => devicesOf(work).list()),
  'device.revoke': atTheDesk<'device.revoke'>((work, { device }) => devicesOf(work).revoke(device)),
};

/** An agent that could pair a device could approve its own commands, and a lost phone could outlast its revocation. */
function atTheDesk<Name extends OperationName>(operation: Operation<Name>): Operation<Name> {
  return (work, input, visitor) => {
    const { caller } = visitor;
    if (caller.insideRun || caller.channel === 'mcp' || isRemote(caller)) {
      throw new DevamError(
        'refused',
        'The web page and its devices are managed from the editor, or from a terminal of your own.',
      );
    }
    return operation(work, input, visitor);
  };
}
