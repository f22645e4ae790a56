import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/contract/connect';
import { startEditor } from '../support/editor/editor';
import { claudeOnce, runOutside } from '../support/history/outside';
import { needs } from '../support/parts';
import { until } from '../support/until';

needs('agents', 'code-server', 'chromium');

test('past sessions are imported, found and tidied, and the + menu starts a task', async () => {
  const editor = await startEditor('history');
  const { model, folder, environment } = editor;
  model.when('Add the fee', '@WRITE fee.txt 5 @SAY Kargo ücreti eklendi.');
  model.when('note the variables', '@HOLD variables @SAY Noted.');
  await runOutside(environment, folder, claudeOnce('Plan the shipping'));
  for (const prompt of ['Add the fee', 'Explain the taxes'])
    await runOutside(environment, folder, claudeOnce(prompt, '--continue'));

  const window = await editor.open();
  await window.openView();
  await window.sees(window.toasts, 'shop has a past session of Claude Code');
  await window.shot('offer');
  await window.answer('has a past session', 'Import');
  await window.sees(window.toasts, 'Imported 1 session.', 'Keep watching shop?');
  await window.shot('imported');
  await window.answer('Keep watching', 'Watch');
  await window.sees(window.status, 'Watching for outside sessions in shop.');
  const owner = await connect(editor.home, { channel: 'cli', trusted: true });
  onTestFinished(() => owner.close());
  const turnsOf = async (task) =>
    (await owner.call('task.summary', { task })).runs.map((run) => run.turnCount);

  await window.write('Search', 'Search All Tasks', '"(* $(zap) NEAR');
  await window.sees(window.choices, 'No task holds');
  await window.input.fill('ucreti');
  await window.sees(window.choices.first(), 'answer in turn 2', 'Kargo ücreti eklendi.');
  await window.shot('search');
  await window.page.keyboard.press('Enter');
  // Only a turn that is unfolded shows its answer by itself.
  await window.taskPage.getByText('Kargo ücreti eklendi.', { exact: true }).waitFor();
  await window.shot('at-the-turn');

  await window.openFile('fee.txt');
  await window.sees(window.editor, '5');
  await window.command('Devam: Tasks That Changed This File');
  await window.sees(window.box, 'Tasks That Changed fee.txt', '#1 ');
  await window.page.keyboard.press('Escape');

  await window.command('Create New Terminal (With Profile)');
  await window.choose('Claude Code (Devam task)');
  await window.sees(window.terminal, 'Claude Code');
  await until(async () => (await owner.call('task.summary', { task: 2 })).runs[0].standing === 'idle');
  await window.page.keyboard.type('note the variables', { delay: 20 });
  await window.sees(window.terminal, 'note the variables');
  await window.page.keyboard.press('Enter');
  await window.row(/^#2 Scripted title/).waitFor();
  model.release('variables');
  await window.sees(window.terminal, 'Noted.');
  await window.shot('profile');

  // Git's extension gives these to terminals, and no API tells of them.
  await window.page.keyboard.type('!env > seen.txt', { delay: 20 });
  await window.sees(window.terminal, 'seen.txt');
  await window.page.keyboard.press('Enter');
  const seen = await until(() => fs.readFileSync(path.join(folder, 'seen.txt'), 'utf8'));
  const variable = (name) => new RegExp(`^${name}=(.*)$`, 'm').exec(seen)?.[1];
  expect(variable('GIT_ASKPASS')).toContain('askpass');
  expect(fs.statSync(variable('VSCODE_IPC_HOOK_CLI')).isSocket()).toBe(true);
  expect(seen).not.toMatch(/DEVAM_REPORT_TO|ELECTRON_RUN_AS_NODE/);

  await window.command('Devam: Merge Tasks');
  await window.sees(window.box, 'Merge #2');
  // No title holds this word, so only the task finder can list the task.
  await window.input.fill('taxes');
  await window.choose('#1 ');
  await window.sees(window.toasts, 'Merged');
  await window.shot('merged');
  expect(await turnsOf(1)).toHaveLength(2);
  await window.answer('Merged', 'Undo');
  await until(async () => (await turnsOf(1)).length === 1);
  expect(await turnsOf(2)).toHaveLength(1);

  await window.command('Devam: Show Usage');
  await window.choose('All time');
  await window.sees(window.editor, /Turns +Input +Cached +Output +Cost/, 'Total');
  await window.shot('usage');

  const exported = path.join(environment.HOME, 'shop.devam.json');
  await window.command('Devam: Export');
  await window.choose('A Project');
  await until(async () => (await window.input.inputValue()) === exported);
  await window.box.getByRole('button', { name: 'OK' }).click();
  await window.sees(window.toasts, 'Exported 2 tasks');
  await window.command('Devam: Restore Project from Export');
  await window.choose('shop.devam.json');
  await window.sees(window.box, 'Restore Into');
  await window.choose('shop');
  await window.sees(window.toasts, 'It already had 2');
});
