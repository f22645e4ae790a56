import { env, l10n, Uri, window } from 'vscode';
import type { WebStatus } from '../../contract/operations/web';
import { messageOf } from '../../model/errors';
import { localFolders, requireTrust } from '../connection/link';
import type { Services } from '../services';
import { inertLine } from '../text/inert';
import { showInvitation } from './invitation';

export async function pairDevice(services: Services): Promise<void> {
  const { devam } = services;
  requireTrust();
  const addresses = await publicAddresses(services, await devam.call('web.configure', { on: true }));
  const publicAddress = addresses.length > 1 ? await pickAddress(addresses) : addresses[0];
  if (addresses.length > 1 && !publicAddress) return;

  // The page is served only while some window is connected.
  for (const { uri } of localFolders()) services.memory.markUsed(uri.fsPath);
  const known = new Set((await devam.call('device.list', {})).map(({ id }) => id));
  showInvitation(services, {
    ...(await devam.call('web.pair', { publicAddress })),
    command: 'devam.pairDevice',
    heading: l10n.t('Pair a Device'),
    lead: l10n.t('Scan this with the device’s camera to open Devam’s web page there.'),
    orElse: l10n.t('Or type this code into the page:'),
    settings: { text: l10n.t('Manage Web Page and Devices'), command: 'devam.manageDevices' },
    async taken() {
      const device = (await devam.call('device.list', {})).find(({ id }) => !known.has(id));
      return device && l10n.t('“{0}” is paired.', device.name);
    },
  });
}

/** The person's own addresses, and the one that a remote editor forwards to the page. */
async function publicAddresses(
  { log }: Services,
  { address, publicAddresses }: WebStatus,
): Promise<string[]> {
  if (!address) return publicAddresses;
  try {
    const outside = await env.asExternalUri(Uri.parse(address));
    const forwarded = outside.with({ path: outside.path.replace(/\/*$/, '/') }).toString(true);
    return [...new Set([...publicAddresses, forwarded])].filter((each) => each !== address);
  } catch (error) {
    log.warn(`The editor does not forward the web page's port: ${messageOf(error)}`);
    return publicAddresses;
  }
}

async function pickAddress(addresses: string[]): Promise<string | undefined> {
  const rows = addresses.map((address) => ({ label: inertLine(address, 200), address }));
  const placeHolder = l10n.t('Which address can the device reach?');
  return (await window.showQuickPick(rows, { title: l10n.t('Pair a Device'), placeHolder }))?.address;
}
