import path from 'node:path';
import { WebSettings, type WebStatus } from '../../contract/operations/web';
import { DevamError, hasCode, messageOf } from '../../model/errors';
import { JsonFile } from '../../store/json-file';
import { perWork } from '../per-work';
import type { Setting } from '../work';
import { addressesOf, asPageAddress, localAddress, warningsAbout } from './addresses';

interface Listener {
  port: number;
  close(): Promise<void>;
}
type Listen = (at: Pick<WebSettings, 'host' | 'port'>) => Promise<Listener>;

/** Whoever holds the port may be an owner on its way out, or a program that the person will close. */
const tryAgainMs = 2000;

export const siteOf = perWork((work) => new Site(work.setting));

/** Whether and where the web page is served. It keeps a listener in step with the person's settings. */
class Site {
  private readonly file: JsonFile<WebSettings>;
  private listen: Listen | undefined;
  private listener: Listener | undefined;
  private problem: string | undefined;
  private retry: NodeJS.Timeout | undefined;
  private lastStep: Promise<unknown> = Promise.resolve();

  constructor(private readonly setting: Pick<Setting, 'home' | 'log'>) {
    this.file = JsonFile.open(path.join(setting.home.root, 'web.json'), {
      version: 1,
      schema: WebSettings,
      initial: () => ({ on: false, host: '127.0.0.1', port: 0, publicAddresses: [] }),
    });
  }

  /** From now on the page is served through `listen`, whenever it is on. Returns the way to stop. */
  serveWith(listen: Listen): () => Promise<void> {
    this.listen = listen;
    void this.inTurn(() => this.restore());
    return () => {
      this.listen = undefined;
      return this.inTurn(() => this.stop());
    };
  }

  status(): Promise<WebStatus> {
    return this.inTurn(() => this.describe());
  }

  addresses(): string[] {
    return addressesOf(this.file.get());
  }

  configure(change: Partial<WebSettings>): Promise<WebStatus> {
    return this.inTurn(async () => {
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

  private describe(): WebStatus {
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
      if (this.problem !== messageOf(error)) this.setting.log.warn(messageOf(error));
      this.problem = messageOf(error);
      this.retry = setTimeout(() => void this.inTurn(() => this.restore()), tryAgainMs).unref();
    }
  }

  private async start({ host, port }: Parameters<Listen>[0]): Promise<Listener> {
    if (!this.listen) throw new DevamError('unreachable', 'Devam is changing hands. Try again.');
    const listener = await this.listen({ host, port }).catch((cause: unknown) => {
      const why = hasCode(cause, 'EADDRINUSE')
        ? 'another program is using that port. Close it, or choose another with `devam web on --port`'
        : hasCode(cause, 'EADDRNOTAVAIL')
          ? 'this machine does not have that address. Choose another with `devam web on --host`'
          : messageOf(cause);
      throw new DevamError('conflict', `The web page cannot listen on ${host}, port ${port}: ${why}.`, {
        cause,
      });
    });
    this.setting.log.info(`Serving the web page on ${host}, port ${listener.port}.`);
    return listener;
  }

  private async stop(): Promise<void> {
    clearTimeout(this.retry);
    await this.listener?.close();
    this.listener = undefined;
  }

  private inTurn<T>(step: () => T | Promise<T>): Promise<T> {
    const done = this.lastStep.then(step);
    // Its caller hears of a failure. The next step only waits.
    this.lastStep = done.catch(() => undefined);
    return done;
  }
}
