import { env, ThemeIcon, Uri, window } from 'vscode';
import { WebSettings, type Device, type WebStatus } from '../../contract/operations/web';
import { messageOf } from '../../model/errors';
import { dotted } from '../../model/text';
import { localFolders, requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { age, inertLine, t } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import { pick, separator, showMenu, type MenuRow } from '../ui/rows';
import { showInvitation } from './invitation';

export async function pairDevice(services: Services): Promise<void> {
  const { devam } = services;
  requireTrust();
  const addresses = await publicAddresses(services, await devam.call('web.configure', { on: true }));
  const publicAddress = addresses.length > 1 ? await pickAddress(addresses) : addresses[0];

  // The page is served only while some window is connected.
  for (const { uri } of localFolders()) services.windowState.markUsed(uri.fsPath);
  const known = new Set((await devam.call('device.list', {})).map(({ id }) => id));
  showInvitation(services, {
    ...(await devam.call('web.pair', { publicAddress })),
    command: 'devam.pairDevice',
    heading: t`Pair a Device`,
    lead: t`Scan this with the device’s camera to open Devam’s web page there.`,
    orElse: t`Or type this code into the page:`,
    settings: { text: t`Manage Web Page and Devices`, command: 'devam.manageDevices' },
    async taken() {
      const device = (await devam.call('device.list', {})).find(({ id }) => !known.has(id));
      return device && t`“${device.name}” is paired.`;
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

async function pickAddress(addresses: string[]): Promise<string> {
  const rows = addresses.map((address) => ({ label: inertLine(address, 200), address }));
  const placeHolder = t`Which address can the device reach?`;
  return (await pick(rows, { title: t`Pair a Device`, placeHolder })).address;
}

const thisComputer = '127.0.0.1';
const everyNetwork = '0.0.0.0';

export async function manageWebPage(services: Services): Promise<void> {
  requireTrust();
  const status = await services.devam.call('web.status', {});
  const devices = await services.devam.call('device.list', {});
  // The menu's placeholder would cut the advice off.
  if (status.problem) toast('warning', status.problem);
  await showMenu(t`Web Page and Devices`, stateOf(status), [
    { label: t`Pair a Device`, iconPath: new ThemeIcon('add'), run: () => pairDevice(services) },
    {
      label: status.on ? t`Turn the Page Off` : t`Turn the Page On`,
      iconPath: new ThemeIcon(status.on ? 'debug-stop' : 'play'),
      run: () => configure(services, { on: !status.on }),
    },
    {
      label: t`Set the Public Address`,
      iconPath: new ThemeIcon('globe'),
      description: inertLine(status.publicAddresses.join(', ')) || t`of your tunnel or forwarded port`,
      run: () => askForAddresses(services, status),
    },
    bindingRow(services, status),
    separator(t`Paired devices`),
    ...devices.flatMap((device) => [
      terminalRow(services, device),
      {
        label: t`Revoke “${inertLine(device.name)}”`,
        iconPath: new ThemeIcon('device-mobile'),
        description: dotted(t`paired ${age(device.pairedAt)} ago`, t`seen ${age(device.seenAt)} ago`),
        run: () => revoke(services, device),
      },
    ]),
  ]);
}

function stateOf({ address, problem }: WebStatus): string {
  return problem ?? (address ? t`The web page is on, at ${address}` : t`The web page is off.`);
}

function bindingRow(services: Services, { host }: WebStatus): MenuRow {
  if (host !== thisComputer) {
    return {
      label: t`Listen on This Computer Only`,
      iconPath: new ThemeIcon('lock'),
      description: t`it now listens on ${host}`,
      run: () => configure(services, { host: thisComputer }),
    };
  }
  const question = t`Open the web page to every network that this computer joins?`;
  const risk = t`Its traffic is not encrypted. Anyone on such a network can read it, take a device’s token, and then run commands as you. A private tunnel is safer.`;
  return {
    label: t`Listen on Every Network`,
    iconPath: new ThemeIcon('warning'),
    description: t`not encrypted`,
    async run() {
      await confirm(question, risk, t`Listen on Every Network`);
      await configure(services, { host: everyNetwork });
    },
  };
}

async function askForAddresses(services: Services, { publicAddresses, address }: WebStatus): Promise<void> {
  const listed = (text: string) => text.split(/\s+/).filter(Boolean);
  const typed = await window.showInputBox({
    title: t`Public Address`,
    prompt: t`Where a tunnel or a forwarded port leads to ${address ?? t`the web page`}. Put spaces between several, or leave it empty for none.`,
    placeHolder: 'https://laptop.example.ts.net/',
    value: publicAddresses.join(' '),
    ignoreFocusOut: true,
    validateInput(text) {
      const fault = WebSettings.shape.publicAddresses.safeParse(listed(text)).error?.issues[0];
      return fault && t`That will not do: ${fault.message}`;
    },
  });
  if (typed !== undefined) await configure(services, { publicAddresses: listed(typed) });
}

async function configure({ devam }: Services, change: Partial<WebSettings>): Promise<void> {
  const status = await devam.call('web.configure', change);
  flash(stateOf(status));
  if (status.on) for (const warning of status.warnings) toast('warning', warning);
}

function terminalRow({ devam }: Services, { id, name, terminal }: Device): MenuRow {
  const label = terminal
    ? t`Take the Terminals Away from “${inertLine(name)}”`
    : t`Let “${inertLine(name)}” Use the Terminals`;
  const risk = t`Whoever holds it can type into any agent’s terminal, and so run any command on this computer as you.`;
  return {
    label,
    iconPath: new ThemeIcon('terminal'),
    async run() {
      if (!terminal)
        await confirm(t`Give “${inertLine(name)}” a keyboard on this computer?`, risk, t`Give It`);
      await devam.call('device.terminal', { device: id, allow: !terminal });
      flash(
        terminal ? t`“${name}” can no longer use the terminals.` : t`“${name}” can now use the terminals.`,
      );
    },
  };
}

async function revoke({ devam }: Services, { id, name }: Device): Promise<void> {
  const detail = t`It is cut off at once, and must be paired again to come back.`;
  await confirm(t`Revoke “${inertLine(name)}”?`, detail, t`Revoke`);
  await devam.call('device.revoke', { device: id });
  flash(t`Revoked “${name}”.`);
}
