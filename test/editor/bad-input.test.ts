import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { limits } from '../../src/model/limits';
import { currentHolder } from '../../src/platform/lock';
import { startEditor } from '../support/editor/editor';
import { needs } from '../support/parts';
import { writeFiles } from '../support/scratch';
import { until } from '../support/until';

needs('agents', 'code-server', 'chromium');

test('an untrusted workspace, a missing agent and a broken node-pty each say why, and keep the words', async () => {
  const files = { '.vscode/settings.json': JSON.stringify({ 'devam.claude.executable': '/nowhere/claude' }) };
  const editor = await startEditor('bad-input', { files, asksTrust: true });
  const window = await editor.open();
  await window.openView();
  await window.sees(window.sideBar, 'not trusted');
  await window.newTask('Add a search box', 'Trust this workspace');
  await window.sees(window.toasts, 'not trusted');
  await window.shot('untrusted');
  expect(currentHolder(editor.home)).toBeUndefined();

  await window.answer('not trusted', 'Manage Workspace Trust');
  await window.page
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await window.sees(window.sideBar, 'Say what you want done');
  await window.command('View: Close All Editors');

  await window.command('Devam: New Task');
  await window.sees(window.choices, '/nowhere/claude');
  expect(await window.input.inputValue()).toBe('Add a search box');
  await window.shot('agents');
  await window.choose('Claude Code');
  await window.sees(window.toasts, '/nowhere/claude', 'Open Settings');
  await window.row(/^#1 Add a search box/).waitFor();
  await window.shot('missing-agent');

  fs.rmSync(path.join(editor.extension(), 'dist/node-pty/prebuilds'), { recursive: true });
  await window.command('Devam: New Task');
  await window.choose('Codex');
  await window.sees(window.toasts, 'node-pty did not load');
  await window.menu(/^#1 Add a search box/, 'Show Record');
  await window.sees(window.editor, 'Add a search box', 'node-pty did not load');
  await window.shot('no-node-pty');
  expect(editor.model.requests).toEqual([]);
});

test('odd titles stay text and odd files open, from a task’s start to its deletion', async () => {
  const title = '$(bug) [x](command:devam.stopAll) **b**';
  const files = { 'gone.txt': 'going\n', 'old name.txt': 'one\ntwo\nthree\nfour\n' };
  const crashing = {
    id: 'crashing',
    command: 'sh',
    arguments: ['-c', 'echo Last words; read line; read line; exit 3'],
  };
  const editor = await startEditor('odd', { files, settings: { 'devam.customAgents': [crashing] } });
  const window = await editor.open();
  await window.openView();
  await window.newTask('Tidy up', 'Shell');
  await window.sees(window.terminal, /shop[$#]/);
  await window.command('Devam: Rename Task');
  await window.sees(window.box, 'Rename #1');
  await window.input.fill(title);
  await window.page.keyboard.press('Enter');

  const asText = /\$\u200b\(bug\) \[x\]\u200b\(command:/;
  await window.sees(window.sideBar, asText);
  await window.sees(window.status, asText);
  await window.command('Devam: Show Changes');
  await window.sees(window.toasts, asText, 'No files were changed');
  expect(await window.page.locator('.codicon-bug, .notifications-toasts a[href^="command:"]').count()).toBe(
    0,
  );
  await window.shot('odd-title');

  const at = (name) => path.join(editor.folder, name);
  fs.rmSync(at('gone.txt'));
  fs.renameSync(at('old name.txt'), at('yeni #ad?.txt'));
  writeFiles(editor.folder, {
    'logo.png': Buffer.from([0, 1, 2]),
    'huge.log': 'x'.repeat(limits.fileBytes + 1),
  });
  fs.writeFileSync(at('run.sh'), 'true\n', { mode: 0o755 });
  await window.command('Devam: Show Changes');
  await window.command('View: Toggle Panel Visibility');
  const shown = [
    'run.sh: it is now executable',
    'going',
    'Too large to keep',
    'Binary file, 3 bytes',
    'old name.txt',
  ];
  await window.sees(window.editor, ...shown, 'yeni #ad?.txt');
  await window.shot('odd-files');
  await window.reload();
  await window.sees(window.editor, 'going');

  await window.command('Devam: Install Command Line');
  const launcher = path.join(editor.environment.HOME, 'bin/devam');
  await window.sees(window.toasts, launcher);
  const listed = execFileSync(launcher, ['list', '--json'], {
    env: { ...editor.environment, PATH: '' },
    cwd: editor.folder,
  });
  expect(JSON.parse(listed)).toMatchObject([{ number: 1, title }]);

  await window.openView();
  await window.menu(/^#1 /, 'Mark Task Done');
  await window.row(/^History, 1/).click();
  await window.menu(/^#1 .*done/, 'Delete Task');
  await window.dialog.getByRole('button', { name: 'Delete' }).click();
  await window.sees(window.sideBar, 'Say what you want done');

  await window.newTask('Try this', 'crashing');
  await window.sees(window.terminal, 'Last words', 'Try this');
  await window.page.keyboard.press('Enter');
  await until(() => window.row(/^crashing · work, failed/).isVisible());
  await window.sees(window.terminal, 'Last words', 'Escape closes');
  await window.shot('crashed');
});
