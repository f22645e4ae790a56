import { openOwner } from './owner';
import { startTelegram } from './telegram';

export const service = 'telegram';

/** An owner that is given its token as a window gives it. */
export async function setUp() {
  const telegram = await startTelegram();
  const desk = await openOwner({ extraEnvironment: { DEVAM_TELEGRAM_API: telegram.url } });
  const window = await desk.connect();
  const status = () => window.call('chat.status', { service });
  const link = async (phone) => {
    await window.call('chat.token', { service, token: telegram.token });
    phone.say(`/start ${(await window.call('chat.link', { service })).code}`);
    await phone.next('is linked');
    return phone;
  };
  return { telegram, desk, window, status, link };
}
