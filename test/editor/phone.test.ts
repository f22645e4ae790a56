import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/contract/connect';
import { launchBrowser } from '../support/browser';
import { startEditor } from '../support/editor/editor';
import { needs } from '../support/parts';
import { openPhone } from '../support/phone';
import { startTelegram } from '../support/telegram';
import { until } from '../support/until';

needs('agents', 'code-server', 'chromium');

test('a task started in the web page is continued and approved in Telegram, and the desk knows all of it', async () => {
  const telegram = await startTelegram();
  const extraEnvironment = { DEVAM_TELEGRAM_API: telegram.url };
  const editor = await startEditor('phone', {
    title: 'Checkout button',
    extraEnvironment,
    forwardsPorts: true,
  });
  const { model } = editor;
  const command = `node -e "require('fs').writeFileSync('button.css', 'green')"`;
  model.when('Add a checkout button', '@SAY The button is in place.');
  model.when('make the button green', `@ASK ${command}\n@SAY It is green now.`);
  const window = await editor.open();
  const invitation = window.taskPage;

  // The page is reached through the port that the editor forwards.
  await window.command('Devam: Pair a Device');
  const url = await invitation.getByRole('link', { name: '#pair=' }).innerText();
  expect(url).toContain('/proxy/');
  await window.shot('pair');
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await openPhone(browser, url, { name: 'My phone' });
  await window.sees(window.toasts, '“My phone” is paired.');

  const enterToken = async (token) => {
    await window.write('Set Up Telegram', 'Bot’s Token', token);
    expect(await window.input.getAttribute('type')).toBe('password');
    await window.shot('token');
    await window.page.keyboard.press('Enter');
  };
  await enterToken('123456:a-token-that-was-revoked');
  await window.sees(window.toasts, 'does not accept the bot token');
  await enterToken(telegram.token);
  const chat = telegram.chat();
  const code = await invitation.locator('.code').innerText();
  await window.shot('link');
  chat.say(`/start ${code}`);
  await window.sees(window.toasts, 'Telegram is linked to @me.');

  expect(await page.newTask('Add a checkout button', { agent: 'Claude Code' })).toContain('Started #1');
  await page.sees('The button is in place.');

  // The reload ends the owner, and the next one is given the stored token.
  await window.reload();
  chat.say('make the button green');
  expect((await chat.next('Sent to')).text).toMatch(/#1 .* Claude Code \(run 1\): same session/);
  const approval = await chat.next('wants to run');
  expect(approval.code).toEqual([command, editor.folder]);
  chat.tap(approval, 'Allow once');
  await chat.next('It is green now.');
  expect(fs.readFileSync(path.join(editor.folder, 'button.css'), 'utf8')).toBe('green');
  expect(model.requests.at(-1).whole).toContain('The button is in place.');
  await page.sees('It is green now.');

  await window.command('Devam: Resume');
  await window.sees(window.terminal, 'It is green now.');
  await window.command('View: Toggle Maximized Panel');
  await window.sees(window.terminal, 'Add a checkout button', 'make the button green', 'It is green now.');
  await window.shot('terminal');
  await window.command('View: Toggle Maximized Panel');
  await window.say('what happened with that?');
  await window.sees(window.editor, 'Checkout button', 'It is green now.', 'button.css');
  await window.shot('recall');

  const owner = await connect(editor.home, { channel: 'cli', trusted: true });
  onTestFinished(() => owner.close());
  const record = await owner.call('task.show', { task: 1 });
  expect(record.runs).toMatchObject([{ turnCount: 2, sessions: [{}] }]);
  expect(record.approvals).toMatchObject([{ answered: { channel: 'telegram', by: '@me' } }]);

  await window.command('Devam: Manage Web Page and Devices');
  await window.sees(window.box, 'Revoke “My phone”');
  await window.shot('manage');
  await window.choose('Revoke “My phone”');
  await window.confirm('cut off at once', 'Revoke');
  await until(async () => (await owner.call('device.list', {})).length === 0);

  await window.command('Devam: Set Up Telegram');
  await window.choose('Turn Telegram Off');
  await window.confirm('the token is forgotten', 'Turn Off');
  await until(async () => (await owner.call('telegram.status', {})).state === 'off');

  const logs = path.join(editor.environment.TMPDIR, 'data/logs');
  const written = [logs, editor.home.root]
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
  expect(
    written.filter((file) => fs.existsSync(file) && fs.readFileSync(file).includes(telegram.token)),
  ).toEqual([]);
  expect(telegram.violations).toEqual([]);
});
