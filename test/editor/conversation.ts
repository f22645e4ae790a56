import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { writeFiles } from '../support/repository';

export async function conversation(editor: Editor, window: EditorWindow) {
  const { model, finished } = editor;
  const log = window.taskPage.getByRole('log');
  model.when(
    'Add a banner',
    '@WRITE banner.txt Sale @HOLD banner @ASK touch checked.txt @SAY The banner is up.',
  );
  await window.write('New Task', 'New Task in', 'Add a banner');
  await window.sees(window.choices, /Gemini CLI\s*live conversation/, /Codex\s*terminal/);
  await window.shot('agents');
  await window.choose('Gemini CLI');
  const task = await editor.latestTask();
  await window.sees(log, 'Add a banner', 'banner.txt');
  model.release('banner');

  // The person is looking at the conversation, so it asks there and nowhere else.
  const approval = window.taskPage.getByRole('group', { name: /wants to run/ });
  await window.sees(approval, 'touch checked.txt');
  await window.row(/^Needs you/).waitFor();
  await window.shot('conversation');
  await approval
    .getByRole('button', { name: /^Allow/ })
    .first()
    .click();
  await window.sees(log, 'The banner is up.');
  await finished(task, 1, 1);

  model.when('in red', '@SAY It is red now.');
  await window.taskPage.locator('.composer textarea').fill('make it in red');
  await window.page.keyboard.press('Enter');
  await window.sees(log, 'It is red now.');
  await finished(task, 1, 2);
  expect(await window.toasts.allInnerTexts()).toEqual([]);

  // Words from anywhere bring the conversation back, and never a terminal.
  await window.tidyUp();
  await window.say('and larger', 'Send to Gemini CLI');
  await window.sees(log, 'It is red now.', 'and larger');
  await finished(task, 1, 3);
  await window.shot('conversation-again');
  expect(await window.page.locator(`.terminal-wrapper textarea[aria-label*="#${task} "]`).count()).toBe(0);
}

export async function logIn(editor: Editor, window: EditorWindow) {
  const settings = path.join(editor.folder, '.vscode/settings.json');
  const withoutKey = {
    'terminal.integrated.env.linux': { GEMINI_API_KEY: null },
    'devam.defaultAgent': 'gemini',
  };
  writeFiles(editor.folder, { '.vscode/settings.json': JSON.stringify(withoutKey) });
  await editor.hasDefaultAgent('gemini');
  await window.newTask('Add a footer', 'Gemini CLI');
  const task = await editor.latestTask();
  await window.sees(window.toasts, 'not logged in');
  await window.shot('logged-out');
  await window.answer('not logged in', 'Log In');
  await window.sees(window.terminal, 'Gemini');
  await window.shot('log-in');

  fs.rmSync(settings);
  await editor.hasDefaultAgent('claude');
  await window.command('Terminal: Kill the Active Terminal Instance');
  await window.answer('Logged in to Gemini CLI?', 'Continue');
  await editor.finished(task, 1, 1);
  expect(editor.model.prompts().at(-1)).toContain('Add a footer');
}
