import path from 'node:path';
import { messageOf } from '../../model/errors';
import { devicesOf } from '../../work/channels/web/devices';
import { pushNotice } from '../../work/channels/web/push';
import { siteOf } from '../../work/channels/web/site';
import type { Work } from '../../work/core/work';
import { connectInProcess } from '../../work/handlers';

/** Serves the web page whenever it is on. Returns a function that stops it. */
export function startWeb(work: Work): () => Promise<void> {
  const { dist, log } = work.options;
  try {
    const site = siteOf(work);
    work.connections.noticed.add(({ notice, text }) => {
      pushNotice(work, notice, text).catch((error: unknown) =>
        log.warn(`No push was sent. ${messageOf(error)}`),
      );
    });
    return site.serveWith(async (at) => {
      // Setting its server up takes time that an owner without a page need not spend.
      const { servePage } = await import('../../channels/web/server');
      return servePage(
        {
          assets: path.join(dist, 'webview'),
          log,
          now: () => work.options.now(),
          addresses: () => site.addresses(),
          connect: (caller) => connectInProcess(work, caller),
          async terminalOf(task, run) {
            const desk = connectInProcess(work, { channel: 'cli', trusted: true });
            return (await desk.call('run.terminal', { task, run }).finally(() => desk.close()))?.address;
          },
          devices: devicesOf(work),
        },
        at,
      );
    });
  } catch (error) {
    // Settings that cannot be read cost the page alone. `devam web status` reports the same error.
    log.warn(`The web page is not served. ${messageOf(error)}`);
    return () => Promise.resolve();
  }
}
