import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { newId } from '../../src/platform/ids';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { writeFiles } from '../support/repository';
import { until } from '../support/until';

export async function checks(editor: Editor, window: EditorWindow) {
  const { model, finished } = editor;
  model.when('Add a total', '@WRITE total.txt 41 @SAY Added.');
  await window.newTask('Add a total', 'Codex');
  const task = await editor.latestTask();
  await finished(task, 1, 1);

  await window.command('Devam: Run Check');
  await window.sees(window.box, 'Which command tests this project?', 'npm test');
  await window.shot('offer');
  await window.choose('npm test');
  await window.answer('failed', 'Show Output');
  await window.sees(window.editor, 'npm test', 'The total is not 42');
  await window.row(/^Check failed/).waitFor();
  await window.shot('check-failed');
  expect(JSON.parse(editor.read('.vscode/settings.json'))).toEqual({ 'devam.check': 'npm test' });

  model.when('Make it 42', '@RUN echo 42 > total.txt @SAY Mended.');
  await window.say('Make it 42', 'Send to Codex');
  await window.row(new RegExp(`^#${task} .*Check passed`)).waitFor();
  await window.shot('check-passed');

  await window.openFile('wrap.sh');
  await window.page.keyboard.type('# ');
  await window.page.keyboard.press('Control+S');
  await window.row(/^Check is stale/).waitFor();
}

export async function backlog(editor: Editor, window: EditorWindow) {
  const { call, folder, model } = editor;
  writeFiles(editor.environment.HOME, { installed: '' });
  onTestFinished(() => fs.rmSync(path.join(editor.environment.HOME, 'installed')));
  const order = async () => (await call('backlog.list', {})).map(({ title }) => title).join();
  const when = async (choice) => {
    await window.box.getByRole('button', { name: 'When and Where' }).click();
    await window.sees(window.choices, 'Again and again');
    await window.choose(choice);
  };

  await window.write('New Task', 'New Task in', 'Wishlist');
  await when('Later, from the backlog');
  await window.sees(window.box, 'for the backlog', 'Codex');
  await window.choose('Codex');
  await window.row(/^Backlog, 1/).waitFor();
  await call('task.create', {
    id: newId(),
    directory: folder,
    prompt: 'Coupons',
    agent: 'codex',
    start: false,
  });
  await window.row(/^#\d+ Coupons/).dragTo(window.row(/^#\d+ Wishlist/));
  await until(async () => (await order()) === 'Coupons,Wishlist');
  await window.sees(window.sideBar, /Coupons[^]*Wishlist/);
  await window.menu(/^#\d+ Coupons/, 'Move Down');
  await window.sees(window.sideBar, /Wishlist[^]*Coupons/);

  await window.write('New Task', 'New Task in', 'Update the dependencies');
  await when('Again and again');
  await window.sees(window.box, 'Start How Often?');
  await window.input.fill('now and then');
  await window.input.press('Enter');
  await window.sees(window.box, 'New Task in shop · now and then', 'Codex');
  await window.choose('Codex');
  await window.sees(window.toasts, 'is not a schedule');
  await when('Again and again');
  await window.sees(window.box, 'Start How Often?');
  await window.input.fill('every weekday at 9');
  await window.input.press('Enter');
  await window.sees(window.box, 'New Task in shop · every weekday at 9', 'Codex');
  await window.choose('Codex');
  await window.row(/^Schedules, 1/).waitFor();
  await window.shot('backlog');
  await window.menu(/^#\d+ Update the/, 'Pause Schedule');
  await window.row(/^#\d+ Update the.*Paused/).waitFor();
  await window.menu(/^#\d+ Update the/, 'Delete Schedule');
  await window.confirm('Delete the schedule', 'Delete');
  await window.row(/^Schedules/).waitFor({ state: 'hidden' });

  await window.menu(/^#\d+ Coupons/, 'Start After Another Task…');
  await window.choose('Wishlist');
  await window.row(/^#\d+ Coupons, .*#\d+/).waitFor();
  model.when('Wishlist', '@HOLD wishlist @WRITE wishlist.txt Tea @SAY Added.');
  await window.command('Devam: Work Through the Backlog');
  await window.choose('Start the backlog');
  await window.row(/^Codex · work, working/).waitFor();
  await window.row(/^Backlog, 1/).waitFor();
  await window.shot('backlog-underway');
  model.release('wishlist');
}
