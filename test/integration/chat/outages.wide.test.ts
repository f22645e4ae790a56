import { expect, test } from 'vitest';
import { service, setUp } from '../../support/linked-bot';
import { until } from '../../support/until';

test('a reply that could not go out before a restart is sent after it', async () => {
  const { telegram, desk, link } = await setUp();
  const phone = await link(telegram.chat());
  const sends = () => telegram.calls.filter((method) => method === 'sendMessage').length;
  telegram.failing = 'sendMessage';
  phone.say('/status');
  await until(() => sends() > 1);
  await desk.restart();
  telegram.failing = undefined;
  await desk.call('chat.token', { service, token: telegram.token });
  await phone.next('Nothing needs you');
});

test('it waits out a flood limit and an outage, and says so when a rival listens or the token is revoked', async () => {
  const { telegram, desk, status, link } = await setUp();
  const phone = await link(telegram.chat());
  const reaches = (state, words = '') =>
    until(async () =>
      (({ state: now, problem = '' }) => now === state && problem.includes(words))(await status()),
    );

  telegram.hinder('sendMessage', 429, 'Too Many Requests: retry after 1', 1);
  telegram.hinder('sendMessage', 502, 'Bad Gateway');
  phone.say('/status');
  await phone.next('Nothing needs you');

  telegram.setOnline(false);
  await reaches('failing', 'cannot be reached');
  phone.say('/status');
  telegram.setOnline(true);
  await phone.next('Nothing needs you');
  await telegram.drained();

  await fetch(`${telegram.url}/bot${telegram.token}/getUpdates`, { method: 'POST', body: '{}' });
  await reaches('failing', 'Another program');
  telegram.hinder('sendMessage', 403, 'Forbidden: bot was blocked by the user');
  phone.say('/help');
  await reaches('connected');
  await telegram.drained();

  const revoked = telegram.token;
  telegram.token = '123456:another-made-up-token';
  phone.say('/status');
  await reaches('refused', '@BotFather');
  expect(phone.received()).toHaveLength(3);
  expect(desk.log).toContain('bot was blocked');
  expect(desk.log).not.toContain(revoked.split(':')[1]);
  expect(telegram.violations).toEqual([]);
});
