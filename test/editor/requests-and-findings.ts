import { expect } from 'vitest';
import { newId } from '../../src/platform/ids';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { until } from '../support/until';
import { readAndEdit } from './shop';

export async function requestsInDialogs(editor: Editor, window: EditorWindow) {
  const { model, call, finished } = editor;
  const options = ['Red', 'Green'].map((label) => ({ label, description: `Make it ${label}` }));
  const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
  model.when(
    'Paint the door',
    `@TOOL AskUserQuestion ${JSON.stringify({ questions })} @ASK node -e 0 > door.txt @SAY The door is painted.`,
  );
  const task = await editor.begin('Door', 'Paint the door', 'claude');

  await window.sees(window.toasts, 'Which colour?');
  await window.command('Devam: Answer Request');
  await window.choose('Green');
  await window.sees(window.toasts, 'door.txt');
  await window.command('Devam: Answer Request');
  await window.sees(window.dialog, 'wants to run', 'node -e 0 > door.txt');
  await window.shot('request-dialog');
  await window.confirm('wants to run', 'Allow');
  await finished(task, 1, 1);
  expect(editor.read('door.txt')).toBe('');
  expect((await call('task.show', { task })).approvals[0].answered.answer.choices).toEqual([['Green']]);

  await window.command('Devam: Show Record as Text');
  await window.sees(window.editor, `#${task} Door`, 'Paint the door', 'The door is painted.');
  await window.shot('record');
  await window.command('Devam: Show Brief');
  await window.sees(window.activeTab, /brief/i);
  await window.command('Devam: Copy Page');
  await until(async () => (await window.clipboard()).includes('Paint the door'));
}

export async function findingsInTheTree(editor: Editor, window: EditorWindow) {
  const { model, call, finished } = editor;
  model.when('Go home', `${readAndEdit("redirect('/')", "redirect('/home')")} @SAY Done.`);
  const task = await editor.begin('Home', 'Go home', 'claude');
  await finished(task, 1, 1);
  model.when('', '@SAY - [low] shop/login.py:8 Name this address.\\n- [low] No test covers it.');
  await call('run.follow', { id: newId(), task, relation: 'review', agent: 'codex' });
  await finished(task, 2, 1);
  model.when('Add a header', `${readAndEdit('def log_in', '# One\n# Two\ndef log_in')} @SAY Done.`);
  await call('run.continue', { id: newId(), task, run: 1, text: 'Add a header' });
  await window.row(/^Claude Code · work, finished.*2 turns/).waitFor();

  const ticked = async () => (await call('findings.list', { task })).map((finding) => finding.ticked);
  await window
    .row(/^Name this/)
    .getByRole('checkbox')
    .click();
  await until(async () => String(await ticked()) === 'true,false');
  await window
    .row(/^Name this/)
    .getByRole('checkbox', { checked: true })
    .click();
  await until(async () => String(await ticked()) === 'false,false');

  // Two lines have come above it since.
  await window.row(/^Name this/).click({ position: { x: 120, y: 10 } });
  await window.sees(window.status, 'Ln 10,');
  await window.row(/^No test covers/).click({ position: { x: 120, y: 10 } });
  await window.sees(window.taskPage, 'No test covers it.');
}
