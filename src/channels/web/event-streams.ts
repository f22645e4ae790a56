import type { Writable } from 'node:stream';
import type { Devam } from '../../contract/devam';
import type { OwnerEvent } from '../../contract/events';
import { heartbeatMs } from '../../contract/web-protocol';

/** A phone that sleeps does not close its stream, so past this many the oldest is closed. */
const maxForDevice = 16;

const frame = (event: OwnerEvent) => `data: ${JSON.stringify(event)}\n\n`;
const readEverything = frame({ type: 'changed' });

/** The live pages of each device. */
export class EventStreams {
  private readonly open = new Map<Writable, string>();

  /**
   * Tells `page` of every change until it closes. It is first told to read everything, which is how it catches up.
   * Nothing is queued for a page that has stopped reading: when it reads again, it is told the same.
   */
  add(device: string, page: Writable, devam: Pick<Devam, 'onEvent'> & { close(): void }): void {
    this.of(device).at(-maxForDevice)?.destroy();
    this.open.set(page, device);

    const send = (text: string) => {
      if (!page.writableNeedDrain) page.write(text);
    };
    const heartbeat = setInterval(send, heartbeatMs, ':\n\n').unref();
    devam.onEvent((event) => send(frame(event)));
    page.on('drain', () => send(readEverything));
    page.once('close', () => {
      clearInterval(heartbeat);
      devam.close();
      this.open.delete(page);
    });
    send(readEverything);
  }

  cut(device: string): void {
    for (const page of this.of(device)) page.destroy();
  }

  private of(device: string): Writable[] {
    return [...this.open].flatMap(([page, owner]) => (owner === device && !page.destroyed ? [page] : []));
  }
}
