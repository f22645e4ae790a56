import { createECDH, createHash, randomInt } from 'node:crypto';
import path from 'node:path';
import { encode } from 'uqr';
import * as z from 'zod';
import { Device, mostPublicAddresses, PushSubscription } from '../../../contract/operations/web';
import { deviceIdleDays } from '../../../contract/web-protocol';
import { Language } from '../../../i18n/languages';
import { msg } from '../../../i18n/phrase';
import { DevamError, messageOf } from '../../../model/errors';
import { oneLine } from '../../../model/text';
import { isLoopback } from '../../../model/values';
import { newId, newToken, sameToken } from '../../../platform/ids';
import { Listeners } from '../../../platform/listeners';
import { JsonFile } from '../../../store/json-file';
import type { OwnerOptions } from '../../core/options';
import { perWork, type Operation } from '../../core/work';
import { asPageAddress, siteOf } from './site';

const Subscription = PushSubscription.extend({ language: Language });
type Subscription = z.infer<typeof Subscription>;

const Paired = z.object({
  devices: z.array(Device.extend({ tokenHash: z.string(), push: Subscription.optional() })),
  /** Push services take a message only if it is signed with the key that the browser subscribed with. */
  pushKeys: z.object({ publicKey: z.string(), privateKey: z.string() }).optional(),
});
type Paired = z.infer<typeof Paired>;

/** Time to find the phone, and too little for a code in a screenshot to be of use. */
const codeLifeMs = 5 * 60_000;
/** "Last seen" tells devices apart and starts the days to expiry. Neither is worth a write for every request. */
const seenGrainMs = 10 * 60_000;
/** No I, L, O or U, which are misread. Twelve of these are 60 bits. */
const codeLetters = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
const nameLength = 60;
const idleMs = deviceIdleDays * 24 * 60 * 60_000;

export const devicesOf = perWork((work) => new Devices(work.options));

/** The browsers that the person has paired. Only a hash of each token is kept, and a code only in memory. */
class Devices {
  private readonly file: JsonFile<Paired>;
  private readonly revoked = new Listeners<string>();
  private readonly terminalWithdrawn = new Listeners<string>();
  private offer: { code: string; expiresAt: number } | undefined;

  /** Called with the id of each device that is revoked. */
  readonly onRevoked = this.revoked.add;
  readonly onTerminalWithdrawn = this.terminalWithdrawn.add;

  constructor(private readonly options: Pick<OwnerOptions, 'home' | 'log' | 'now'>) {
    this.file = JsonFile.open(path.join(options.home.root, 'devices.json'), {
      version: 1,
      schema: Paired,
      initial: () => ({ devices: [] }),
    });
  }

  list(): Device[] {
    return this.file
      .get()
      .devices.filter((device) => !this.hasExpired(device))
      .map((device) => Device.parse(device));
  }

  /** A code that pairs one device. Any earlier code stops working. */
  invite(): { code: string; expiresAt: number } {
    const group = () => Array.from({ length: 4 }, () => codeLetters[randomInt(codeLetters.length)]).join('');
    this.offer = { code: [group(), group(), group()].join('-'), expiresAt: this.options.now() + codeLifeMs };
    return this.offer;
  }

  /** Trades the code for a new device's token. Nothing, when the code is wrong, used or too old. */
  pair(code: string, name: string): { device: Device; token: string } | undefined {
    const now = this.options.now();
    const { offer } = this;
    if (!offer || now >= offer.expiresAt || !sameToken(bare(code), bare(offer.code))) return undefined;
    const token = newToken();
    const device = { id: newId(), name: this.unusedName(name), pairedAt: now, seenAt: now, terminal: false };
    this.save({ devices: [...this.file.get().devices, { ...device, tokenHash: hashOf(token) }] });
    this.offer = undefined;
    this.options.log.info(`Paired device ${device.id}.`);
    return { device, token };
  }

  /** An expired device stays on file, so that its page can be told why it is refused. */
  authenticate(token: string): Device | 'expired' | undefined {
    const { devices } = this.file.get();
    const hash = hashOf(token);
    const device = devices.find(({ tokenHash }) => sameToken(hash, tokenHash));
    if (!device) return undefined;
    if (this.hasExpired(device)) return 'expired';
    if (this.options.now() - device.seenAt > seenGrainMs) {
      device.seenAt = this.options.now();
      try {
        this.save({ devices });
      } catch (error) {
        this.options.log.warn(`Could not note that device ${device.id} was seen: ${messageOf(error)}`);
      }
    }
    return Device.parse(device);
  }

  grantTerminal(id: string, terminal: boolean): Device {
    const device = this.update(id, { terminal });
    if (!terminal) this.terminalWithdrawn.emit(id);
    this.options.log.info(`Device ${id} ${terminal ? 'may now' : 'may no longer'} use terminals.`);
    return device;
  }

  subscribe(id: string, push: Subscription | undefined): void {
    this.update(id, { push });
  }

  subscriptions(): (Subscription & { device: string })[] {
    const { devices } = this.file.get();
    return devices.flatMap((each) =>
      each.push && !this.hasExpired(each) ? { ...each.push, device: each.id } : [],
    );
  }

  pushKeys(): NonNullable<Paired['pushKeys']> {
    const known = this.file.get().pushKeys;
    if (known) return known;
    const curve = createECDH('prime256v1');
    const publicKey = curve.generateKeys('base64url');
    // Node drops a key's leading zero bytes.
    const privateKey = Buffer.from(curve.getPrivateKey('hex').padStart(64, '0'), 'hex').toString('base64url');
    this.save({ pushKeys: { publicKey, privateKey } });
    return { publicKey, privateKey };
  }

  revoke(id: string): Device {
    const device = this.find(id);
    this.save({ devices: this.file.get().devices.filter((each) => each.id !== id) });
    this.revoked.emit(id);
    this.options.log.info(`Revoked device ${id}.`);
    return Device.parse(device);
  }

  private find(id: string) {
    const device = this.file.get().devices.find((each) => each.id === id);
    if (device) return device;
    throw new DevamError(
      'not-found',
      msg`There is no device ${id}. \`devam devices\` lists the paired ones.`,
    );
  }

  private update(id: string, fields: Partial<Paired['devices'][number]>): Device {
    const device = { ...this.find(id), ...fields };
    this.save({ devices: this.file.get().devices.map((each) => (each.id === id ? device : each)) });
    return Device.parse(device);
  }

  private save(fields: Partial<Paired>): void {
    this.file.set({ ...this.file.get(), ...fields });
  }

  private hasExpired({ seenAt }: Device): boolean {
    return this.options.now() - seenAt > idleMs;
  }

  /** The record says who approved a command by this name, so no two devices share one. */
  private unusedName(wanted: string): string {
    const name = oneLine(wanted, nameLength) || 'A browser';
    const taken = new Set(this.list().map((device) => device.name));
    let unused = name;
    for (let count = 2; taken.has(unused); count++) unused = `${name} (${count})`;
    return unused;
  }
}

const hashOf = (token: string) => createHash('sha256').update(token).digest('hex');

/** A code as it may be typed: in any case, with or without its dashes. */
const bare = (code: string) => code.toUpperCase().replace(/[\s-]/g, '');

const onlyHere = msg`This address works only on this computer. For a phone, forward its port or run a private tunnel, and give Devam that public address.`;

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
