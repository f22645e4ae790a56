import { useEffect } from 'preact/hooks';
import { Button } from '../components/controls';
import { t } from '../components/i18n';
import { useQuery } from '../components/use-query';
import { useRequest } from '../components/use-request';
import type { Connection } from './connection';

/** Browsers allow neither over plain HTTP, and iOS allows push only to a page on the home screen. */
const hasWorkers = 'serviceWorker' in navigator;
const hasPush = hasWorkers && 'PushManager' in window;

const register = () => navigator.serviceWorker.register('service-worker.js');

/** Turns this device's notifications on and off. */
export function PushSwitch({ connection }: { connection: Connection }) {
  const { value: device, refresh } = useQuery(() => connection.device(), 'nothing');
  const { request, busy, problem } = useRequest();
  useEffect(() => {
    // It makes the page installable. If it fails, turning notifications on tries again and says why.
    if (hasWorkers) register().catch(() => undefined);
  }, []);

  if (!device) return null;
  if (!hasPush)
    return (
      <p class="muted limits">{t`For notifications, open this page over HTTPS and add it to the home screen.`}</p>
    );

  const toggle = async () => {
    // Safari asks only in direct response to a tap.
    if (!device.push && (await Notification.requestPermission()) !== 'granted')
      throw new Error(t`This browser blocks notifications from this page. Allow them in its settings.`);
    await register();
    const { pushManager } = await navigator.serviceWorker.ready;
    if (device.push) await connection.setPush(undefined);
    // An earlier subscription may be for another key.
    await (await pushManager.getSubscription())?.unsubscribe();
    if (!device.push) {
      const subscription = await pushManager.subscribe({
        userVisibleOnly: true,
        applicationServerKey: device.pushKey,
      });
      await connection.setPush(subscription.toJSON());
    }
    await refresh();
  };
  return (
    <div class="row">
      <Button disabled={busy} onClick={() => request(toggle)}>
        {device.push ? t`Turn notifications off` : t`Notify me when a task needs me`}
      </Button>
      {problem}
    </div>
  );
}
