import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shareChatTokens } from '../../../src/main/owning/start-chat';
import { chatsOf } from '../../../src/work/channels/chat';
import { service, setUp } from '../../support/linked-bot';
import { until } from '../../support/until';

test('only the person links a chat, with a code that works once, and everyone else gets nothing', async () => {
  const { telegram, desk, window, status } = await setUp();
  expect(await status()).toEqual({ state: 'off' });
  expect((await desk.run(['telegram', 'link'])).stderr).toContain('DEVAM_TELEGRAM_TOKEN');
  await expect(window.call('chat.token', { service, token: 'my/secret' })).rejects.toThrow(
    /^That is not a Telegram bot token/,
  );
  for (const caller of [
    { insideRun: true },
    { channel: 'web' },
    { channel: 'telegram' },
    { channel: 'mcp' },
  ]) {
    const { call } = await desk.connect(caller);
    for (const name of ['token', 'relay', 'link', 'unlink'])
      await expect(
        call(`chat.${name}`, { service, tokens: {}, token: telegram.token }),
      ).rejects.toMatchObject({
        code: 'refused',
      });
  }
  expect(telegram.calls).toEqual([]);

  await window.call('chat.token', { service, token: telegram.token });
  const replaced = await window.call('chat.link', { service });
  const { code, url } = await window.call('chat.link', { service });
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

  await window.call('chat.unlink', { service });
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
  await phone.next('text, photos and files');

  await desk.stop();
  const person = JSON.parse(fs.readFileSync(desk.home.person, 'utf8'));
  fs.writeFileSync(
    desk.home.person,
    JSON.stringify({ ...person, focus: { task, at: Date.now() - 5 * 3600_000 } }),
  );
  telegram.renumber(17);
  phone.say('make the button green');
  Object.assign(desk.environment, telegram.environment);
  await desk.start();
  const still = await phone.next(`Still #${task}?`);
  phone.tap(still, 'Do nothing');
  await phone.shows(still, 'Nothing was done');
  expect(await desk.devam('show', task)).toMatchObject({ status: 'open', runs: [] });
  phone.tap(waited, '1. Mark');
  await phone.next(`Marked #${task}`);
  expect(telegram.violations).toEqual([]);
});

test('the bot goes on answering whoever takes over, until the person takes its token away', async () => {
  const { telegram, desk, link } = await setUp();
  const phone = await link(telegram.chat());
  const state = async () => (await desk.call('chat.status', { service })).state;
  const relays = vi.spyOn(chatsOf(desk.work).get(service), 'token', 'get');
  // A process with no token of its own stands by, as `devam serve` or a window of another profile does.
  const stop = shareChatTokens(desk.home, {});
  onTestFinished(stop);
  await until(() => relays.mock.calls.length > 0);

  await desk.restart();
  phone.say('/status');
  await phone.next('Nothing needs you');

  await desk.call('chat.token', { service, token: telegram.token });
  await desk.call('chat.token', { service, token: null });
  expect(await desk.call('chat.relay', { tokens: { telegram: telegram.token } })).toEqual({});
  expect(await state()).toBe('off');
  stop();

  // The other way round: `devam serve` has the token, and a window without one owns.
  await desk.stop();
  await desk.start('window');
  onTestFinished(shareChatTokens(desk.home, telegram.environment));
  phone.say('/status');
  await phone.next('Nothing needs you');

  const files = fs
    .readdirSync(desk.home.root, { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile());
  const written = files.map(({ parentPath, name }) => fs.readFileSync(path.join(parentPath, name)));
  expect([desk.log, ...written].filter((text) => text.includes(telegram.token))).toEqual([]);
});
