import { env, l10n, QuickPickItemKind, ThemeIcon, Uri, window } from 'vscode';
import { WebSettings, type Device, type WebStatus } from '../../contract/operations/web';
import { messageOf } from '../../model/errors';
import { dotted } from '../../model/text';
import { localFolders, requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { age, inertLine } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import { showMenu, type MenuRow } from '../ui/rows';
import { showInvitation } from './invitation';

export async function pairDevice(services: Services): Promise<void> {
  const { devam } = services;
  requireTrust();
  const addresses = await publicAddresses(services, await devam.call('web.configure', { on: true }));
  const publicAddress = addresses.length > 1 ? await pickAddress(addresses) : addresses[0];
  if (addresses.length > 1 && !publicAddress) return;

  // The page is served only while some window is connected.
  for (const { uri } of localFolders()) services.windowState.markUsed(uri.fsPath);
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

const thisComputer = '127.0.0.1';
const everyNetwork = '0.0.0.0';

export async function manageWebPage(services: Services): Promise<void> {
  requireTrust();
  const status = await services.devam.call('web.status', {});
  const devices = await services.devam.call('device.list', {});
  // The menu's own line is too short for the advice.
  if (status.problem) toast('warning', status.problem);
  await showMenu(l10n.t('Web Page and Devices'), stateOf(status), [
    { label: l10n.t('Pair a Device'), iconPath: new ThemeIcon('add'), run: () => pairDevice(services) },
    {
      label: status.on ? l10n.t('Turn the Page Off') : l10n.t('Turn the Page On'),
      iconPath: new ThemeIcon(status.on ? 'debug-stop' : 'play'),
      run: () => configure(services, { on: !status.on }),
    },
    {
      label: l10n.t('Set the Public Address'),
      iconPath: new ThemeIcon('globe'),
      description: inertLine(status.publicAddresses.join(', ')) || l10n.t('of your tunnel or forwarded port'),
      run: () => askForAddresses(services, status),
    },
    bindingRow(services, status),
    { label: l10n.t('Paired devices'), kind: QuickPickItemKind.Separator },
    ...devices.map((device) => ({
      label: l10n.t('Revoke “{0}”', inertLine(device.name)),
      iconPath: new ThemeIcon('device-mobile'),
      description: dotted(
        l10n.t('paired {0} ago', age(device.pairedAt)),
        l10n.t('seen {0} ago', age(device.seenAt)),
      ),
      run: () => revoke(services, device),
    })),
  ]);
}

function stateOf({ address, problem }: WebStatus): string {
  return (
    problem ?? (address ? l10n.t('The web page is on, at {0}', address) : l10n.t('The web page is off.'))
  );
}

function bindingRow(services: Services, { host }: WebStatus): MenuRow {
  if (host !== thisComputer) {
    return {
      label: l10n.t('Listen on This Computer Only'),
      iconPath: new ThemeIcon('lock'),
      description: l10n.t('it now listens on {0}', host),
      run: () => configure(services, { host: thisComputer }),
    };
  }
  const question = l10n.t('Open the web page to every network that this computer joins?');
  const risk = l10n.t(
    'Its traffic is not encrypted. Anyone on such a network can read it, take a device’s token, and then run commands as you. A private tunnel is safer.',
  );
  return {
    label: l10n.t('Listen on Every Network'),
    iconPath: new ThemeIcon('warning'),
    description: l10n.t('not encrypted'),
    async run() {
      if (await confirm(question, risk, l10n.t('Listen on Every Network')))
        await configure(services, { host: everyNetwork });
    },
  };
}

async function askForAddresses(services: Services, { publicAddresses, address }: WebStatus): Promise<void> {
  const listed = (text: string) => text.split(/\s+/).filter(Boolean);
  const typed = await window.showInputBox({
    title: l10n.t('Public Address'),
    prompt: l10n.t(
      'Where a tunnel or a forwarded port leads to {0}. Put spaces between several, or leave it empty for none.',
      address ?? l10n.t('the web page'),
    ),
    placeHolder: 'https://laptop.example.ts.net/',
    value: publicAddresses.join(' '),
    ignoreFocusOut: true,
    validateInput(text) {
      const fault = WebSettings.shape.publicAddresses.safeParse(listed(text)).error?.issues[0];
      return fault && l10n.t('That will not do: {0}', fault.message);
    },
  });
  if (typed !== undefined) await configure(services, { publicAddresses: listed(typed) });
}

async function configure({ devam }: Services, change: Partial<WebSettings>): Promise<void> {
  const status = await devam.call('web.configure', change);
  flash(stateOf(status));
  if (status.on) for (const warning of status.warnings) toast('warning', warning);
}

async function revoke({ devam }: Services, { id, name }: Device): Promise<void> {
  const detail = l10n.t('It is cut off at once, and must be paired again to come back.');
  if (!(await confirm(l10n.t('Revoke “{0}”?', inertLine(name)), detail, l10n.t('Revoke')))) return;
  await devam.call('device.revoke', { device: id });
  flash(l10n.t('Revoked “{0}”.', name));
}
