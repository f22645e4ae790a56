import { expect, onTestFinished } from 'vitest';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { startGitHub } from '../support/github';
import { git, writeFiles } from '../support/scratch';
import { until } from '../support/until';
import { letSetupPass } from './shop';

export async function pageWords(editor: Editor, window: EditorWindow) {
  const { call, folder, model } = editor;
  const github = await startGitHub();
  github.host(folder);
  onTestFinished(() => void git(folder, 'remote', 'remove', 'origin'));
  letSetupPass(editor);
  const settings = {
    'terminal.integrated.env.linux': { ...github.environment, GH_TOKEN: null },
    'github-enterprise.uri': github.url,
  };
  writeFiles(folder, { '.vscode/settings.json': JSON.stringify(settings) });
  await until(() => call('forge.host', { directory: folder }));

  model.when('Add a banner', '@WRITE banner.txt Sale @HOLD sale @SAY The banner is up.');
  const task = await editor.begin('Sale banner', 'Add a banner', 'codex');
  await window.row(/^Codex · work, working/).waitFor();
  await window.row(/^#\d+ Sale banner/).click({ position: { x: 80, y: 10 } });
  const field = window.taskPage.locator('.composer textarea');
  const say = async (words) => {
    await field.fill(words);
    await field.press('Enter');
  };

  await say('mark this task as done');
  await window.confirm(`still at work on #${task}`, 'Cancel');
  await until(async () => (await field.inputValue()) === 'mark this task as done');
  expect(await window.taskPage.getByRole('alert').count()).toBe(0);
  expect((await editor.runsOf(task))[0].standing).toBe('working');

  await say('new task: add a footer');
  await window.sees(window.box, 'is writing in this folder');
  await window.choose('In a new worktree');
  await window.sees(window.taskPage, `Open #${task + 1}`);
  expect((await editor.runsOf(task + 1))[0].worktree).toBeDefined();

  model.release('sale');
  await editor.finished(task, 1, 1);
  await say('open a pull request');
  await window.confirm('wants to sign in', 'Cancel');
  await window.sees(window.taskPage.getByRole('alert'), 'no working log-in');
  expect(await field.inputValue()).toBe('open a pull request');
}
