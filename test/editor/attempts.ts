import { expect } from 'vitest';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { until } from '../support/until';
import { letSetupPass } from './shop';

export async function attempts(editor: Editor, window: EditorWindow) {
  const { model, finished } = editor;
  const prices = () => editor.read('prices.json');
  model.when('Expected comma', `@RUN sed -i 's/3$/3,/' prices.json @SAY Added the comma.`);
  model.when('Is this right', '@SAY It is.');

  await window.openFile('prices.json:3:5');
  await window.editor.locator('.squiggly-error').waitFor();
  await window.page.keyboard.press('Control+.');
  await window.page.locator('.action-widget').getByText('Fix in a new Devam task').waitFor();
  await window.page.keyboard.press('Enter');
  await window.sees(window.box, 'New Task about prices.json:3');
  await window.choose('Claude Code');
  const task = await editor.latestTask();
  await finished(task, 1, 1);
  expect(model.prompts().at(-1)).toMatch(/In prices\.json:3:[^]*"coffee": 4[^]*reports: Expected comma/);

  await window.sees(window.editor, '"tea": 3,');
  await window.editor.getByText('"tea"').dblclick();
  await window.write('Send Selection to a Task', 'Send prices.json:2', 'Is this right?');
  await window.choose(`#${task}`);
  await finished(task, 1, 2);
  expect(model.requests.at(-1).prompt).toMatch(/Is this right\?[^]*prices\.json:2[^]*"tea": 3,/);

  // An edit that is not saved yet outlives the revert.
  await window.editor.getByText('"tea"').click();
  await window.page.keyboard.press('Control+End');
  await window.page.keyboard.press('Enter');
  await window.command('Devam: Revert');
  await window.choose('Turn 1');
  await window.confirm('Revert turn 1', 'Revert');
  await window.confirm('Save your edits', 'Save and Continue');
  await window.sees(window.toasts, 'Reverted 1 file');
  expect(prices()).toBe('{\n  "tea": 3\n  "coffee": 4\n}\n\n');
  await window.answer('Reverted 1 file', 'Undo');
  await until(() => prices() === '{\n  "tea": 3,\n  "coffee": 4\n}\n\n');

  model.when('', `@RUN sed -i 's/3$/5,/' prices.json @SAY Tea costs five.`);
  await window.command('Devam: Retry');
  await window.choose('In a fresh worktree');
  await window.sees(window.status, 'Installing');
  letSetupPass(editor);
  await finished(task, 2, 1);
  await window.command('Devam: Compare Attempts');
  await window.sees(window.editor, '"tea": 3,', '"tea": 5,');

  await window.command('Devam: Keep This Attempt');
  await window.choose('Run 2');
  await window.sees(window.toasts, 'goes on with run 2');
  await window.shot('kept');
  await window.answer('goes on with run 2', 'Revert Run 1');
  await window.confirm('Revert all of run 1?', 'Revert');
  await window.sees(window.toasts, 'Reverted 1 file');
  await window.command('Devam: Apply Worktree to Checkout');
  await until(() => prices() === '{\n  "tea": 5,\n  "coffee": 4\n}\n\n');

  await window.command('Devam: Remove Worktree');
  await window.confirm('Remove the worktree of run 2?', 'Remove');
  await window.sees(window.toasts, 'Removed the worktree');
  await window.command('Devam: Apply Worktree to Checkout');
  await window.sees(window.toasts, 'There is no task to do that with.');

  await window.command('Devam: Run Side by Side');
  await window.sees(window.box, 'Side by Side', '1 Selected');
  await window.input.press('Enter');
  await finished(task, 3, 1);
  expect((await editor.runsOf(task))[2]).toMatchObject({ agent: 'codex', worktree: expect.anything() });
}
