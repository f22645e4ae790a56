import fs from 'node:fs';
import { expect, test } from 'vitest';
import { openDesk } from '../../support/desk';
import { needs } from '../../support/parts';
import { startTelegram } from '../../support/telegram';
import { until } from '../../support/until';

needs('agents');

/** An owner that is given its token as a window gives it. */
async function setUp() {
  const telegram = await startTelegram();
  const desk = await openDesk({ extraEnvironment: { DEVAM_TELEGRAM_API: telegram.url } });
  const window = await desk.connect();
  const status = () => window.call('telegram.status', {});
  const link = async (phone) => {
    await window.call('telegram.token', { token: telegram.token });
    phone.say(`/start ${(await window.call('telegram.link', {})).code}`);
    await phone.next('is linked');
    return phone;
  };
  return { telegram, desk, window, status, link };
}

test('only the person links a chat, with a code that works once, and everyone else gets nothing', async () => {
  const { telegram, desk, window, status } = await setUp();
  expect(await status()).toEqual({ state: 'off' });
  expect((await desk.run(['telegram', 'link'])).stderr).toContain('DEVAM_TELEGRAM_TOKEN');
  await expect(window.call('telegram.token', { token: 'my/secret' })).rejects.toThrow(
    /^That is not a Telegram bot token/,
  );
  for (const caller of [
    { insideRun: true },
    { channel: 'web' },
    { channel: 'telegram' },
    { channel: 'mcp' },
  ]) {
    const { call } = await desk.connect(caller);
    for (const name of ['token', 'link', 'unlink'])
      await expect(call(`telegram.${name}`, { token: telegram.token })).rejects.toMatchObject({
        code: 'refused',
      });
  }
  expect(telegram.calls).toEqual([]);

  await window.call('telegram.token', { token: telegram.token });
  const replaced = await window.call('telegram.link', {});
  const { code, url } = await window.call('telegram.link', {});
  expect(url).toBe(`https://t.me/devam_test_bot?start=${code}`);
  const [phone, group, stranger] = [{}, { group: -5 }, { user: 7, name: 'other' }].map(telegram.chat);
  stranger.say(replaced.code);
  group.say(code);
  phone.say(code);
  stranger.say(code);
  for (const chat of [stranger, group]) chat.say('new task: delete everything');
  phone.say('what happened yesterday?');
  await phone.next('No work was recorded');
  expect(await desk.devam('telegram', 'status')).toMatchObject({
    state: 'connected',
    linked: { name: '@me' },
  });

  await window.call('telegram.unlink', {});
  phone.say('/status');
  await telegram.drained();
  expect([phone, stranger, group].map((chat) => chat.received().length)).toEqual([2, 0, 0]);
  expect(await window.call('task.list', { part: 'all' })).toEqual([]);
});

test('what waited for hours, or follows a long silence, is confirmed first, and its buttons outlive the owner', async () => {
  const { telegram, desk, link } = await setUp();
  const phone = await link(telegram.chat());
  const { task } = await desk.devam('new', '--no-run', 'write the release notes');
  phone.say(`mark #${task} done`, { hoursAgo: 5 });
  const waited = await phone.next('This waited 5 hours');
  phone.say(undefined);
  await phone.next('text only');

  await desk.endServer();
  const person = JSON.parse(fs.readFileSync(desk.home.person, 'utf8'));
  fs.writeFileSync(
    desk.home.person,
    JSON.stringify({ ...person, focus: { task, at: Date.now() - 5 * 3600_000 } }),
  );
  telegram.renumber(17);
  phone.say('make the button green');
  await desk.serve(telegram.environment);
  const still = await phone.next(`Still #${task}?`);
  phone.tap(still, 'Do nothing');
  await phone.shows(still, 'Nothing was done');
  expect(await desk.devam('show', task)).toMatchObject({ status: 'open', runs: [] });
  phone.tap(waited, '1. Mark');
  await phone.next(`Marked #${task}`);
  expect(telegram.violations).toEqual([]);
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
