import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { until } from '../support/until';

export async function oddInput(editor: Editor, window: EditorWindow) {
  const title = '$(bug) [x](command:devam.stopAll) **b**';
  await window.newTask('Tidy up', 'Shell');
  const task = await editor.latestTask();
  await window.sees(window.terminal, /shop[$#]/);
  await window.write('Rename Task', `Rename #${task}`, title);
  await window.input.press('Enter');

  const asText = /\$\u200b\(bug\) \[x\]\u200b\(command:/;
  await window.sees(window.sideBar, asText);
  await window.sees(window.status, asText);
  await window.command('Devam: Show Changes');
  await window.sees(window.toasts, asText, 'No files were changed');
  expect(await window.page.locator('.codicon-bug, .notifications-toasts a[href^="command:"]').count()).toBe(
    0,
  );

  await window.terminal.click({ position: { x: 5, y: 5 }, force: true });
  await window.page.keyboard.type(
    `env >~/env; printf '\\0\\1\\2' >'a #1?.png'; echo true >run.sh; chmod +x run.sh\n`,
  );
  await until(() => fs.statSync(path.join(editor.folder, 'run.sh')).mode & 0o100);
  await window.command('Devam: Show Changes');
  await window.sees(window.editor, 'a #1?.png', 'Binary file, 3 bytes');
  await window.sees(window.activeTab, '(2 files)');
  await window.sees(window.toasts, 'run.sh: it is now executable.');
  await window.shot('odd-files');

  // A run gets what settings and Git's extension give to terminals, of which no API tells.
  const seen = fs.readFileSync(path.join(editor.environment.HOME, 'env'), 'utf8');
  const variable = (name) => new RegExp(`^${name}=(.*)$`, 'm').exec(seen)?.[1];
  expect(variable('SHOP_ROOT')).toBe(editor.folder);
  expect(variable('GIT_ASKPASS')).toContain('askpass');
  expect(fs.statSync(variable('VSCODE_IPC_HOOK_CLI')).isSocket()).toBe(true);
  expect(seen).not.toMatch(/DEVAM_REPORT_TO|ELECTRON_RUN_AS_NODE/);

  await window.command('Devam: Install Command Line');
  const launcher = path.join(editor.environment.HOME, 'bin/devam');
  await window.sees(window.toasts, launcher);
  const listed = execFileSync(launcher, ['list', '--json'], {
    env: { ...editor.environment, PATH: '' },
    cwd: editor.folder,
  });
  expect(JSON.parse(listed)).toMatchObject([{ number: task, title }]);

  // A shell does not say whether it is busy, so closing its task asks.
  await window.say('mark this as done', 'done');
  await window.confirm('still at work', 'Stop and Mark Done');
  await window.row(/^History, 1/).click();
  await window.commandOn(new RegExp(`^#${task} .*done`), 'Delete Task');
  await window.confirm('removed for good', 'Delete');
  await window.sees(window.sideBar, 'Say what you want done');

  await window.newTask('Try this', 'crashing');
  await window.sees(window.terminal, 'Last words', 'Try this');
  await window.page.keyboard.press('Enter');
  await window.row(/^crashing · work, failed/).waitFor();
  await window.sees(window.terminal, 'Last words', 'Escape closes');

  await window.command('Create New Terminal (With Profile)');
  await window.choose('Claude Code (Devam task)');
  await window.row(/^Claude Code · work, idle/).waitFor();
  await window.sees(window.panel, `#${task + 2} Claude Code`);
}
