import { encode } from 'uqr';
import { mostPublicAddresses } from '../../contract/operations/web';
import type { Operation } from '../work';
import { asPageAddress, isLoopback } from './addresses';
import { devicesOf } from './devices';
import { siteOf } from './site';

const onlyHere =
  'This address works only on this computer. For a phone, forward its port or run a private tunnel, and give Devam that public address.';

export const makePairing: Operation<'web.pair'> = async (work, { publicAddress }) => {
  const site = siteOf(work);
  const given = publicAddress === undefined ? [] : [asPageAddress(publicAddress)];
  const { publicAddresses: known, address: local = '' } = await site.configure({ on: true });
  // Forwarded addresses come and go, so the oldest make way. An editor that forwards nothing gives the local one.
  const kept = new Set([...given.filter((address) => address !== local), ...known]);
  const { warnings } = await site.configure({ publicAddresses: [...kept].slice(0, mostPublicAddresses) });

  const address = site.addresses().find((each) => !isLoopback(each)) ?? given[0] ?? local;
  const { code, expiresAt } = devicesOf(work).invite();
  const url = `${address}#pair=${code}`;
  const qr = encode(url, { ecc: 'M', border: 2 }).data;
  return { url, code, expiresAt, qr, warnings: isLoopback(address) ? [...warnings, onlyHere] : warnings };
};
