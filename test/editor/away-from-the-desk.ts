import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { keeperRecords } from '../../src/keeper/folder';
import { currentHolder } from '../../src/platform/lock';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { openPhone } from '../support/phone';
import { until } from '../support/until';

export async function awayFromTheDesk(editor: Editor, first: EditorWindow, telegram) {
  const { model, call } = editor;
  const command = `node -e "require('fs').writeFileSync('button.css', 'green')"`;
  model.when('Add a checkout button', '@SAY The button is in place.');
  model.when('make the button green', `@ASK ${command}\n@SAY It is green now.`);
  model.when('round its corners', '@HOLD corners @SAY They are round.');

  // The page is reached through the port that the editor forwards.
  await first.command('Devam: Pair a Device');
  const url = await first.taskPage.getByRole('link', { name: '#pair=' }).innerText();
  expect(url).toContain('/proxy/');
  const phone = await openPhone(editor.browser, url, { name: 'My phone' });
  await first.sees(first.toasts, '“My phone” is paired.');

  const enterToken = async (token) => {
    await first.write('Set Up Telegram', 'Bot’s Token', token);
    expect(await first.input.getAttribute('type')).toBe('password');
    await first.input.press('Enter');
  };
  await enterToken('123456:a-token-that-was-revoked');
  await first.sees(first.toasts, 'does not accept the bot token');
  await enterToken(telegram.token);
  const chat = telegram.chat();
  chat.say(`/start ${await first.taskPage.locator('.code').innerText()}`);
  await first.sees(first.toasts, 'Telegram is linked to @me.');

  expect(await phone.newTask('Add a checkout button', { agent: 'Claude Code' })).toContain('Started #');
  const task = await editor.latestTask();
  await editor.finished(task, 1, 1);

  await first.command('Devam: Stop All');
  await until(() => keeperRecords(editor.home).length === 0);
  await first.say('round its corners', `#${task}`);
  await until(() => model.requests.at(-1).prompt === 'round its corners');
  expect(model.requests.at(-1).whole, 'The conversation is resumed').toContain('The button is in place.');

  // A second window takes over in the middle of the turn, and Telegram goes on.
  const owner = currentHolder(editor.home).process.pid;
  const window = await editor.open(null);
  await window.openView();
  await window.row(/^shop/).click();
  await window.row(/^Claude Code · work, working/).waitFor();
  process.kill(owner, 'SIGKILL');
  await first.page.close();
  await until(() => (currentHolder(editor.home)?.process.pid ?? owner) !== owner);
  model.release('corners');
  await window.sees(window.toasts, 'They are round.');
  await window.page.keyboard.press('Control+Alt+J');
  await window.sees(window.terminal, 'They are round.');
  await window.row(/^Claude Code · work, idle · 2 turns/).waitFor();

  chat.say('make the button green');
  const approval = await chat.next('wants to run');
  expect(approval.code).toEqual([command, editor.folder]);
  chat.tap(approval, 'Allow once');
  await chat.next('It is green now.');
  expect(editor.read('button.css')).toBe('green');
  await phone.sees('It is green now.');

  await window.say('what happened with that?', 'Recall');
  await window.sees(window.editor, `Continue #${task}`, 'It is green now.');
  await window.shot('recall');

  await window.command('Devam: Manage Web Page and Devices');
  await window.choose('Let “My phone” Use the Terminals');
  await window.confirm('a keyboard on this computer', 'Give It');
  await until(async () => (await call('device.list', {}))[0].terminal);
  await window.command('Devam: Manage Web Page and Devices');
  await window.choose('Revoke “My phone”');
  await window.confirm('cut off at once', 'Revoke');
  await until(async () => (await call('device.list', {})).length === 0);
  await window.command('Devam: Set Up Telegram');
  await window.choose('Turn Telegram Off');
  await window.confirm('the token is forgotten', 'Turn Off');
  await until(async () => (await call('chat.status', { service: 'telegram' })).state === 'off');

  const written = [editor.logs, editor.home.root]
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
  expect(
    written.filter((file) => fs.existsSync(file) && fs.readFileSync(file).includes(telegram.token)),
  ).toEqual([]);
  expect(telegram.violations).toEqual([]);
}
