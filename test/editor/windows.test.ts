import { expect, test } from 'vitest';
import { currentHolder } from '../../src/platform/lock';
import { startEditor } from '../support/editor/editor';
import { needs } from '../support/parts';
import { until } from '../support/until';

needs('agents', 'code-server', 'chromium');

test('a second window shows the same live list, and takes over mid-turn when the owner is killed', async () => {
  const editor = await startEditor('windows', { title: 'Cache' });
  editor.model.when('Add a cache', '@HOLD first @WRITE cache.js export {}; @SAY The cache is in.');
  const first = await editor.open();
  await first.openView();
  await first.sees(first.sideBar, 'Say what you want done');
  const owner = currentHolder(editor.home).process.pid;

  const second = await editor.open(null);
  await second.openView();
  await second.sees(second.sideBar, 'Open a folder to start a task');
  await second.shot('no-folder');

  await first.write('New Task', 'New Task in', '');
  await first.paste('Add a cache\n  for prices');
  await first.box.getByRole('button', { name: 'Keep the Pasted Line Breaks' }).click();
  await first.sees(first.box, '2 lines');
  await first.choose('Claude Code');
  await until(() => editor.model.prompts().length > 0);
  expect(editor.model.prompts()).toEqual(['Add a cache\n  for prices']);

  await second.row(/^shop/).click();
  await second.row(/^Claude Code · work, working/).waitFor();
  process.kill(owner, 'SIGKILL');
  await first.page.close();
  await until(() => (currentHolder(editor.home)?.process.pid ?? owner) !== owner);

  editor.model.release('first');
  await second.row(/^Claude Code · work, finished · 1 turn/).waitFor();
  await second.sees(second.toasts, 'The cache is in.');
  await second.shot('taken-over');
  await second.page.keyboard.press('Control+Alt+J');
  await second.sees(second.terminal, 'The cache is in.');
  await second.row(/^Claude Code · work, idle · 1 turn/).waitFor();
});
