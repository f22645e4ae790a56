import type { Command } from 'commander';
import type { Device, Pairing, WebStatus } from '../../../contract/operations/web';
import { msg, type Translator } from '../../../i18n/phrase';
import { DevamError } from '../../../model/errors';
import { visible } from '../../../model/text';
import { paint, type Shell } from '../shell';

interface OnOptions {
  port?: number;
  host?: string;
  publicAddress?: string[] | false;
}

export function addWebCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const printStatus = (status: WebStatus) => {
    shell.print(status, () => statusLines(status, t));
    if (status.on) shell.warn(...status.warnings);
  };

  program
    .command('pair')
    .description(t`turn the web page on, and show a QR code that pairs one device`)
    .option('--public-address <url>', t`the tunnel through which the device reaches the page`)
    .action(async ({ publicAddress }: { publicAddress?: string }) => {
      const pairing = await shell.call('web.pair', { publicAddress });
      shell.print({ ...pairing, qr: undefined }, () => pairingLines(pairing, t));
      shell.warn(...pairing.warnings);
    });

  const web = program.command('web').description(t`the page for phones and browsers`);
  web
    .command('status', { isDefault: true })
    .description(t`say whether and where it is served`)
    .action(async () => printStatus(await shell.call('web.status', {})));
  web
    .command('on')
    .description(t`serve it, now and whenever Devam runs`)
    .option('--port <number>', t`the port to keep (default: the last one, or any free one)`, port)
    .option('--host <ip>', t`the interface to listen on (at first 127.0.0.1, which is the safe one)`)
    .option('--public-address <url...>', t`the tunnels that lead to it, in place of the known ones`)
    .option('--no-public-address', t`forget the known ones`)
    .action(async ({ publicAddress, ...binding }: OnOptions) => {
      const publicAddresses = publicAddress === false ? [] : publicAddress;
      printStatus(await shell.call('web.configure', { on: true, ...binding, publicAddresses }));
    });
  web
    .command('off')
    .description(t`stop serving it; devices stay paired`)
    .action(async () => printStatus(await shell.call('web.configure', { on: false })));

  const devices = program.command('devices').description(t`the browsers that are paired`);
  devices
    .command('list', { isDefault: true })
    .description(t`list them`)
    .action(async () => {
      shell.printList(
        await shell.call('device.list', {}),
        deviceLine,
        t`No device is paired. \`devam pair\` pairs one.`,
      );
    });
  devices
    .command('terminal')
    .description(t`let one use the agents' live terminals, which is a keyboard on this computer`)
    .argument('<id>', t`from \`devam devices\``)
    .option('--off', t`take that back, and close its terminals`)
    .action(async (id: string, { off }: { off?: boolean }) => {
      const device = await shell.call('device.terminal', { device: id, allow: !off });
      shell.print(device, () => deviceLine(device, t));
    });
  devices
    .command('revoke')
    .description(t`cut one off at once`)
    .argument('<id>', t`from \`devam devices\``)
    .action(async (id: string) => {
      const device = await shell.call('device.revoke', { device: id });
      shell.print(device, () => t`Revoked ${visible(device.name)}.`);
    });
}

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new DevamError('bad-input', msg`'${text}' must be a number up to 65535.`);
}

function statusLines({ on, address, problem, publicAddresses }: WebStatus, t: Translator): string[] {
  if (!on) return [t`The web page is off. \`devam pair\` turns it on.`];
  const first = address ? t`The web page is at ${address}` : (problem ?? t`The web page is starting.`);
  return [first, ...publicAddresses.map((each) => t`Also reached at ${each}`)].map(visible);
}

function pairingLines({ qr, url, code, expiresAt }: Pairing, t: Translator): string[] {
  const until = new Date(expiresAt).toLocaleTimeString(undefined, { timeStyle: 'short' });
  return [
    ...qrLines(qr),
    t`Scan it, or open ${visible(url)}`,
    t`The code ${paint('bold', code)} pairs one device, until ${until}. Whoever uses it can run commands as you.`,
  ];
}

/** Two rows of modules to a line. Light ones are drawn, in fixed colours where allowed, so any theme scans. */
function qrLines(rows: boolean[][]): string[] {
  return rows.flatMap((upper, at) => {
    if (at % 2 === 1) return [];
    const blocks = upper.map((dark, x) =>
      '█▄▀ '.charAt(Number(dark) + 2 * Number(rows[at + 1]?.[x] ?? false)),
    );
    return [paint(['whiteBright', 'bgBlack'], blocks.join(''))];
  });
}

function deviceLine({ id, name, pairedAt, seenAt, terminal }: Device, t: Translator): string {
  const when = (at: number) =>
    new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return `${paint('bold', id)}  ${visible(name)}  ${terminal ? `${t`may use terminals`}  ` : ''}${paint('dim', t`paired ${when(pairedAt)} · last seen ${when(seenAt)}`)}`;
}
