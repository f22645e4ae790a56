import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { currentHolder } from '../../src/platform/lock';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { until } from '../support/until';

export async function awayFromTheDesk(editor: Editor, first: EditorWindow, telegram) {
  const { model, call } = editor;
  model.when('Add a checkout button', '@HOLD button @SAY The button is in place.');
  model.when('make the button green', '@SAY It is green now.');
  const task = await editor.begin('Checkout button', 'Add a checkout button', 'codex');

  // The page is reached through the port that the editor forwards.
  await first.command('Devam: Pair a Device');
  const url = await first.taskPage.getByRole('link', { name: '#pair=' }).innerText();
  expect(url).toContain('/proxy/');
  const [address, code] = url.split('#pair=');
  await fetch(`${address}api/pair`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ code, name: 'My phone' }),
  });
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

  // A second window takes over in the middle of the turn, and Telegram goes on.
  const owner = currentHolder(editor.home).process.pid;
  const window = await editor.open(null);
  await window.openView();
  await window.row(/^shop/).click();
  await window.row(/^Codex · work, working/).waitFor();
  process.kill(owner, 'SIGKILL');
  await first.page.close();
  await until(() => (currentHolder(editor.home)?.process.pid ?? owner) !== owner);
  model.release('button');
  await window.sees(window.toasts, 'The button is in place.');
  await window.page.keyboard.press('Control+Alt+J');
  await window.sees(window.terminal, 'The button is in place.');
  await window.row(/^Codex · work, idle · 1 turn/).waitFor();

  chat.say('make the button green');
  await chat.next('It is green now.');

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
