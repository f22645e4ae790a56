import { isIPv6 } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { WebSettings, type WebStatus } from '../../../contract/operations/web';
import { msg, type Phrase, type Text } from '../../../i18n/phrase';
import { DevamError, hasCode, messageOf, textOf } from '../../../model/errors';
import { isLoopback } from '../../../model/values';
import { systemClock } from '../../../platform/clock';
import { JsonFile } from '../../../store/json-file';
import type { OwnerOptions } from '../../core/options';
import { perWork } from '../../core/work';

type SiteStatus = Omit<WebStatus, 'problem' | 'warnings'> & { problem?: Text; warnings: Phrase[] };

interface Listener {
  port: number;
  close(): Promise<void>;
}
type Listen = (at: Pick<WebSettings, 'host' | 'port'>) => Promise<Listener>;

/** Whoever holds the port may be an owner on its way out, or a program that the person will close. */
const tryAgainMs = 2000;

export const siteOf = perWork((work) => new Site(work.options));

/** Whether and where the web page is served. It keeps a listener in step with the person's settings. */
class Site {
  private readonly file: JsonFile<WebSettings>;
  private listen: Listen | undefined;
  private listener: Listener | undefined;
  private problem: Text | undefined;
  private cancelRetry: (() => void) | undefined;
  private readonly queue = pLimit(1);

  constructor(private readonly options: Pick<OwnerOptions, 'home' | 'log' | 'after'>) {
    this.file = JsonFile.open(path.join(options.home.root, 'web.json'), {
      version: 1,
      schema: WebSettings,
      initial: () => ({ on: false, host: '127.0.0.1', port: 0, publicAddresses: [] }),
    });
  }

  /** From now on the page is served through `listen`, whenever it is on. Returns the way to stop. */
  serveWith(listen: Listen): () => Promise<void> {
    this.listen = listen;
    void this.queue(() => this.restore());
    return () => {
      this.listen = undefined;
      return this.queue(() => this.stop());
    };
  }

  status(): Promise<SiteStatus> {
    return this.queue(() => this.describe());
  }

  addresses(): string[] {
    return addressesOf(this.file.get());
  }

  configure(change: Partial<WebSettings>): Promise<SiteStatus> {
    return this.queue(async () => {
      const before = this.file.get();
      const { on = before.on, host = before.host, port = before.port } = change;
      const publicAddresses = [
        ...new Set((change.publicAddresses ?? before.publicAddresses).map(asPageAddress)),
      ];
      try {
        if (!on || host !== before.host || port !== before.port) await this.stop();
        if (on) this.listener ??= await this.start({ host, port });
        this.file.set({ on, host, port: this.listener?.port ?? port, publicAddresses });
      } catch (error) {
        await this.stop();
        await this.restore();
        throw error;
      }
      return this.describe();
    });
  }

  private describe(): SiteStatus {
    const settings = this.file.get();
    const address = this.listener && localAddress(settings);
    const problem = settings.on && !this.listener ? this.problem : undefined;
    return { ...settings, address, problem, warnings: warningsAbout(settings) };
  }

  /** Serves as the saved settings say. It never moves to another port, where paired devices would not find it. */
  private async restore(): Promise<void> {
    const settings = this.file.get();
    if (!settings.on || !this.listen || this.listener) return;
    try {
      this.listener = await this.start(settings);
    } catch (error) {
      if (String(this.problem) !== messageOf(error)) this.options.log.warn(messageOf(error));
      this.problem = textOf(error);
      this.cancelRetry = (this.options.after ?? systemClock.after)(
        tryAgainMs,
        () => void this.queue(() => this.restore()),
      );
    }
  }

  private async start({ host, port }: Parameters<Listen>[0]): Promise<Listener> {
    if (!this.listen)
      throw new DevamError('unreachable', msg`Another window is taking Devam over. Try again.`);
    const listener = await this.listen({ host, port }).catch((cause: unknown) => {
      const why = hasCode(cause, 'EADDRINUSE')
        ? msg`Another program is using that port. Close it, or choose another with \`devam web on --port\`.`
        : hasCode(cause, 'EADDRNOTAVAIL')
          ? msg`This machine does not have that address. Choose another with \`devam web on --host\`.`
          : messageOf(cause);
      throw new DevamError('conflict', msg`The web page cannot listen on ${host}, port ${port}. ${why}`, {
        cause,
      });
    });
    this.options.log.info(`Serving the web page on ${host}, port ${listener.port}.`);
    return listener;
  }

  private async stop(): Promise<void> {
    this.cancelRetry?.();
    await this.listener?.close();
    this.listener = undefined;
  }
}

type Binding = Pick<WebSettings, 'host' | 'port'>;

const isEveryInterface = (host: string) => host === '0.0.0.0' || host === '::';
const addressAt = (host: string, port: number) =>
  new URL(`http://${isIPv6(host) ? `[${host}]` : host}:${port}/`).href;

/** The page as this machine reaches it. */
function localAddress({ host, port }: Binding): string {
  return addressAt(isEveryInterface(host) ? '127.0.0.1' : host, port);
}

/** Every address that the page answers to, the best for another device first. */
function addressesOf(settings: WebSettings): string[] {
  const interfaces = isEveryInterface(settings.host) ? Object.values(os.networkInterfaces()).flat() : [];
  const onNetworks = interfaces.flatMap((each) =>
    each?.family === 'IPv4' && !each.internal ? [addressAt(each.address, settings.port)] : [],
  );
  return [...settings.publicAddresses, ...onNetworks, localAddress(settings)];
}

/** `address` as a folder, since the page's URLs are relative to it. */
export function asPageAddress(address: string): string {
  const url = new URL(address);
  if (url.username || url.password)
    throw new DevamError('bad-input', msg`A public address cannot hold a user name or a password.`);
  return `${url.origin}${url.pathname.replace(/\/*$/, '/')}${url.search}`;
}

function warningsAbout({ host, port, publicAddresses }: WebSettings): Phrase[] {
  const warnings = publicAddresses
    .filter((address) => address.startsWith('http:') && !isLoopback(address))
    .map(
      (address) =>
        msg`${address} is not encrypted. Anyone on the way can read its traffic, take a device's token, and then run commands as you.`,
    );
  if (isLoopback(addressAt(host, port))) return warnings;
  return [
    msg`The page listens on ${host}, beyond this machine, without encryption. Anyone on that network can read its traffic, take a device's token, and then run commands as you. A private tunnel to 127.0.0.1 is safer.`,
    ...warnings,
  ];
}
