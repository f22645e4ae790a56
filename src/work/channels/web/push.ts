import type { Notice } from '../../../contract/events';
import { translate, type Text } from '../../../i18n/phrase';
import { messageOf } from '../../../model/errors';
import { labelOf } from '../../../model/task';
import { oneLine } from '../../../model/text';
import type { Work } from '../../core/work';
import { devicesOf } from './devices';
import { siteOf } from './site';

/** A phone that was off for longer gets news that is no longer worth a buzz. */
const keepSeconds = 12 * 60 * 60;
const sendMs = 15_000;
/** A push holds 4 KB, and a notification shows less than this. */
const bodyLength = 300;

/** Tells each subscribed device that something needs the person. Only the device can decrypt it. */
export async function pushNotice(work: Work, notice: Omit<Notice, 'text'>, text: Text): Promise<void> {
  const devices = devicesOf(work);
  const subscribed = devices.subscriptions();
  if (subscribed.length === 0 || !(await siteOf(work).status()).on) return;
  const { generateRequestDetails } = await import('web-push');
  // Apple refuses a subject that is not a public-looking address. This one is reserved, and names nobody.
  const vapidDetails = { subject: 'mailto:devam@example.com', ...devices.pushKeys() };
  const title = labelOf({ number: notice.task, title: notice.title });

  const sends = subscribed.map(async ({ device, language, ...subscription }) => {
    const payload = { title, body: oneLine(translate(text, language), bodyLength), task: notice.task };
    const urgency = notice.kind === 'blocked' ? 'high' : 'normal';
    try {
      const { endpoint, method, headers, body } = generateRequestDetails(
        subscription,
        JSON.stringify(payload),
        { vapidDetails, urgency, TTL: keepSeconds },
      );
      const signal = AbortSignal.timeout(sendMs);
      const response = await fetch(endpoint, {
        method,
        headers,
        body: new Uint8Array(body),
        signal,
        redirect: 'error',
      });
      await response.body?.cancel();
      if (response.status === 404 || response.status === 410) devices.subscribe(device, undefined);
      else if (!response.ok) throw new Error(`Its push service answered ${response.status}.`);
    } catch (error) {
      work.options.log.warn(`No push reached device ${device}. ${messageOf(error)}`);
    }
  });
  await Promise.all(sends);
}
