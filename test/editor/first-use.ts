import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { claudeOnce, runOutside } from '../support/history/outside';
import { writeFiles } from '../support/repository';
import { until } from '../support/until';

export async function firstUse(editor: Editor, window: EditorWindow) {
  const { model, folder, environment } = editor;
  expect(fs.existsSync(editor.home.root), 'A window that does not use Devam starts nothing').toBe(false);
  model.when('Add the fee', '@WRITE fee.txt 5 @SAY Kargo ücreti eklendi.');
  await runOutside(environment, folder, claudeOnce('Add the fee and the taxes'));
  writeFiles(folder, {
    '.vscode/settings.json': JSON.stringify({
      'devam.codex.executable': '/nowhere/codex',
      'devam.defaultAgent': 'codex',
    }),
  });

  await window.openView();
  await window.sees(window.sideBar, 'not trusted');
  await window.newTask('Add a search box', 'Trust this workspace');
  await window.sees(window.toasts, 'not trusted');
  await window.trust();
  await window.answer('shop has a past session of Claude Code', 'Import');
  await window.sees(window.toasts, 'Imported 1 session.');
  await window.answer('Keep watching shop?', 'No, Thanks');

  // The words have been kept through both refusals.
  await window.command('Devam: New Task');
  await window.sees(window.choices, '/nowhere/codex');
  expect(await window.input.inputValue()).toBe('Add a search box');
  await window.choose('Codex');
  await window.sees(window.toasts, '/nowhere/codex', 'Open Settings');
  await window.row(/^#2 Add a search/).waitFor();
  await window.shot('missing-agent');

  // Trying again makes no second task.
  await window.command('Notifications: Clear All Notifications');
  await window.newTask('Add a search box', 'Codex');
  await window.sees(window.toasts, '/nowhere/codex');
  expect(await editor.call('task.list', { part: 'all' })).toHaveLength(2);
  fs.rmSync(path.join(folder, '.vscode'), { recursive: true });

  await window.write('Search', 'Search All Tasks', '"(* $(zap) NEAR');
  await window.sees(window.choices, 'No task holds');
  await window.input.fill('ucreti');
  await window.sees(window.choices.first(), 'answer in turn 1', 'Kargo ücreti eklendi.');
  await window.input.press('Enter');
  await window.sees(window.taskPage, 'Kargo ücreti eklendi.');

  await window.openFile('fee.txt');
  await window.command('Devam: Tasks That Changed This File');
  await window.sees(window.box, 'Tasks That Changed fee.txt', '#1 ');
  await window.input.press('Escape');

  await window.commandOn(/^#2 Add a search box, failed/, 'Merge Tasks');
  await window.sees(window.box, 'Merge #2');
  // No title holds this word, so only the task finder can list the task.
  await window.input.fill('kargo');
  await window.choose('#1 ');
  await window.sees(window.toasts, 'Merged');
  expect(await editor.runsOf(1)).toHaveLength(2);
  await window.answer('Merged', 'Undo');
  await until(async () => (await editor.runsOf(1)).length === 1);

  await window.command('Devam: Show Usage');
  await window.choose('All time');
  await window.sees(window.editor, /Turns +Input +Cached +Output +Cost/, 'Total');

  await window.command('Devam: Export');
  await window.choose('A Project');
  await until(
    async () => (await window.input.inputValue()) === path.join(environment.HOME, 'shop.devam.json'),
  );
  await window.box.getByRole('button', { name: 'OK' }).click();
  await window.sees(window.toasts, 'Exported 2 tasks');
  await window.command('Devam: Restore Project from Export');
  await window.choose('shop.devam.json');
  await window.sees(window.box, 'Restore Into');
  await window.choose('shop');
  await window.sees(window.toasts, 'It already had 2');
}
